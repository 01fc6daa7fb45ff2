import { expect, onTestFinished, test } from 'vitest';
import { changed, planIn } from '../../support/changes.js';
import {
  chart,
  DEPLOYMENT,
  hookOf,
  patching,
  RELEASE_FILE,
  releaseOf,
  rendered,
  verdictOn,
  withRelease,
} from '../../support/charts.js';
import { startRegistry } from '../../support/registry.js';
import { controller, object } from '../../support/small-fleet.js';

const gated = (gate, isOn) => ({
  'clusters/prod/flux.yaml': controller('helm-controller', `--feature-gates=OOMWatch=true,${gate}=${isOn}`),
});

test.each([
  [false, {}, 'deny'],
  [true, {}, 'warn'],
  [true, { install: { serverSideApply: true } }, 'deny'],
])('with UseHelm3Defaults=%s and %j, an unknown field gives "%s"', async (isOn, spec, severity) => {
  const templates = { 'deployment.yaml': DEPLOYMENT.replace('replicas:', 'replica:') };
  const verdict = await verdictOn({ ...withRelease(spec, { templates }), ...gated('UseHelm3Defaults', isOn) });
  expect(verdict).toEqual([expect.stringMatching(`^${severity} field-not-in-schema`)]);
});

test.each([
  [false, {}, 'c'],
  [true, {}, 'b'],
  [true, { postRenderStrategy: 'combined' }, 'c'],
])('with UseHelm3Defaults=%s and %j, a patched hook holds "%s"', async (isOn, spec, expected) => {
  const postRenderers = [patching({ kind: 'ConfigMap' }, { op: 'replace', path: '/data/a', value: 'c' })];
  const files = withRelease({ postRenderers, ...spec }, { templates: { 'hook.yaml': hookOf('migrate') } });
  const [hook] = await rendered({ ...files, ...gated('UseHelm3Defaults', isOn) });
  expect(hook.data.a).toBe(expected);
});

test('under DisableChartDigestTracking the version lacks the digest, and a new digest is missed', async () => {
  const registry = await startRegistry();
  onTestFinished(() => registry.stop());
  const templates = (note) => ({ 'a.yaml': `# ${note}\n${DEPLOYMENT}  minReadySeconds: {{ len .Chart.Version }}\n` });
  for (const folder of ['one', 'two']) await registry.push(folder, chart({ templates: templates(folder) }));
  const from = (folder) => {
    const spec = { interval: '1h', url: registry.urlOf(`${folder}/app`), insecure: true, ref: { tag: '1.0.0' } };
    const source = object('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'app', { spec });
    return { [RELEASE_FILE]: [source, releaseOf({ chartRef: { kind: 'OCIRepository', name: 'app' } })] };
  };
  const outcome = async (isOn) => {
    const before = { ...from('one'), ...gated('DisableChartDigestTracking', isOn) };
    const [{ spec }] = await rendered(before, { offline: false });
    const { releases } = await planIn(await changed(before, from('two')), { offline: false });
    return [spec.minReadySeconds, ...releases.map(({ action }) => action)];
  };
  expect(await outcome(false)).toEqual(['1.0.0+0123456789ab'.length, 'upgrade']);
  expect(await outcome(true)).toEqual(['1.0.0'.length, 'missed']);
});
