import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parsePolicy } from '../../src/engine/policy/parse.js';
import { KINDS, REVIEWED } from '../../src/flux/kinds.js';
import { changed } from '../support/changes.js';
import { configMapOf, DEPLOYMENT, patching, withRelease } from '../support/charts.js';
import { folderWith } from '../support/check.js';
import { startControlPlane } from '../support/control-plane.js';
import { mustRun } from '../support/processes.js';
import { program } from '../support/programs.js';
import { checkRepository } from '../support/repository.js';
import { UNKNOWN_VARIABLES } from '../support/server-findings.js';
import { apps, APPS_FILE, deployment, kustomization, object } from '../support/small-fleet.js';

const policyOf = (rule, rest) =>
  parsePolicy(JSON.stringify({ customRules: [{ id: 'ours', message: 'no', ...rule }], ...rest }), 'p.json');
const readyMade = (name) => parsePolicy(readFileSync(`examples/policies/${name}.yaml`, 'utf8'), name);

/** The custom rules' findings, each as `SEVERITY @ ITS LINE`. */
async function verdict(files, policy, flags) {
  const { findings, lineOf } = await checkRepository(files, { fluxVersion: '2.9', policy, ...flags });
  return findings.filter(({ rule }) => rule === 'ours').map((found) => `${found.severity} @ ${lineOf(found)}`);
}

const OUR_IMAGES = {
  'a path': { path: '$.spec.template.spec.containers[*].image', pattern: '^example\\.com/' },
  'an expression': { expression: "object.spec.template.spec.containers.all(c, c.image.startsWith('example.com/'))" },
};

describe.each(Object.entries(OUR_IMAGES))('a rule on Deployments with %s', (_, condition) => {
  const rule = { kinds: ['Deployment'], ...condition };
  const policy = policyOf(rule);
  const foreign = { values: { image: { repository: 'other.example/app' } } };

  test('points at the value, the post-renderer or the patch', async () => {
    expect(await verdict(withRelease({}), policy)).toEqual([]);
    expect(await verdict(withRelease(foreign), policy)).toEqual(['deny @ repository: other.example/app']);

    const operation = { op: 'add', path: '/spec/template/spec/containers/-', value: { name: 'b', image: 'b:1' } };
    const { kustomize } = patching({ kind: 'Deployment' }, operation);
    const atPatch = [`deny @ - ${JSON.stringify(operation)}`];
    expect(await verdict(withRelease({ postRenderers: [{ kustomize }] }), policy)).toEqual(atPatch);
    const ours = apps(deployment('a', { image: 'example.com/a:1' }));
    expect(await verdict({ ...ours, [APPS_FILE]: kustomization('apps', kustomize) }, policy)).toEqual(atPatch);
  });

  test('an unknown variable lowers the denial only where it decides', async () => {
    const objects = [
      deployment('a', { image: '${REGISTRY}/a:1' }),
      deployment('b', { image: 'b:1', env: [{ name: 'HOST', value: '${HOST}' }] }),
    ];
    const files = { ...apps(...objects), [APPS_FILE]: kustomization('apps', UNKNOWN_VARIABLES) };
    expect(await verdict(files, policy)).toEqual(['warn @ image: ${REGISTRY}/a:1', 'deny @ image: b:1']);
  });

  test('with a base, only a new fault is denied', async () => {
    const scaled = deployment('a');
    scaled.spec.replicas = 2;
    const root = await changed(apps(deployment('a')), apps(scaled, deployment('b', { image: 'b:1' })));
    expect(await verdict(root, policy, { base: 'HEAD' })).toEqual(['warn @ image: basket:1', 'deny @ image: b:1']);
  });

  test('exemptions and overrides apply', async () => {
    const under = (rest) => verdict(apps(deployment('a')), policyOf(rule, rest));
    expect(await under({ exemptions: [{ namespaces: ['default'], kinds: ['Deployment.apps'] }] })).toEqual([]);
    expect(await under({ exemptions: [{ namespaces: ['default'], kinds: ['Job'] }] })).toHaveLength(1);
    const overrides = [{ namespaces: ['def*'], rules: { ours: 'warn' } }];
    expect(await under({ overrides })).toEqual(['warn @ image: basket:1']);
  });

  test('a hook is judged, and a test that never runs is not', async () => {
    const hook = (event) => DEPLOYMENT.replace('metadata:', `metadata:\n  annotations: { helm.sh/hook: ${event} }`);
    const withHook = (event) => withRelease(foreign, { templates: { 'hook.yaml': hook(event) } });
    expect(await verdict(withHook('pre-install'), policy)).toHaveLength(1);
    expect(await verdict(withHook('test'), policy)).toEqual([]);
  });
});

test('one rule judges a Flux kind and a custom one, each once', async () => {
  const policy = policyOf({ kinds: ['Kustomization', 'Thing.example.com'], expression: "request.name != 'apps'" });
  const things = ['example.com/v1', 'other.example/v1'].map((version) => object(version, 'Thing', 'apps'));
  const { findings } = await checkRepository(apps(...things), { policy });
  const kinds = findings.filter(({ rule }) => rule === 'ours').map(({ kind, severity }) => `${severity} ${kind}`);
  expect(kinds.sort()).toEqual(['deny Kustomization', 'deny Thing']);
});

test.each([
  { expression: 'false', messageExpression: "'has ' + object.data.password" },
  { expression: 'int(object.data.password) > 0' },
])("a message does not show a Secret's data: %j", async (condition) => {
  const secret = object('v1', 'Secret', 'login', { stringData: { 'values.yaml': 'password: tiger-lily-77' } });
  const templates = { 'map.yaml': configMapOf(['password: {{ .Values.password }}']) };
  const files = withRelease({ valuesFrom: [{ kind: 'Secret', name: 'login' }] }, { templates }, secret);
  const { findings } = await checkRepository(files, { policy: policyOf({ kinds: ['ConfigMap'], ...condition }) });
  expect(findings).toMatchObject([{ rule: 'ours', severity: 'deny' }]);
  expect(JSON.stringify(findings)).not.toContain('tiger');
});

describe('a rule on Secrets', () => {
  const files = apps(object('v1', 'Secret', 'login', { stringData: { password: 'tiger-lily-77' } }));

  test.each(['data.password', 'stringData.password'])('may not word its message with %s', (field) => {
    const rule = { expression: 'false', messageExpression: `object.${field}` };
    expect(() => policyOf({ ...rule, kinds: ['ConfigMap', 'Secret'] })).toThrow(/may reach a Secret's data/);
    expect(() => policyOf({ ...rule, kinds: ['ConfigMap'] })).not.toThrow();
  });

  test('does not quote the data in an error', async () => {
    const policy = policyOf({ kinds: ['Secret'], expression: "{'a': true}[object.stringData.password]" });
    const { findings } = await checkRepository(files, { policy });
    expect(findings).toMatchObject([{ rule: 'ours', severity: 'deny' }]);
    expect(JSON.stringify(findings)).not.toContain('tiger');
  });

  test('names no spec, which a Secret lacks', async () => {
    const { findings } = await checkRepository(files, { policy: policyOf({ kinds: ['Secret'], expression: 'false' }) });
    expect(findings).toMatchObject([{ rule: 'ours', field: '' }]);
  });
});

describe('the ready-made policies', () => {
  let plane;
  beforeAll(async () => {
    plane = await startControlPlane();
  });
  afterAll(() => plane?.stop());

  const container = (rest) => ({ name: 'app', image: 'registry.example.com/app:1', ...rest });
  const podSpec = (rest) => ({ restartPolicy: 'Never', containers: [container()], ...rest });
  const inEachKind = (spec, name) => [
    object('v1', 'Pod', name, { spec }),
    object('batch/v1', 'Job', name, { spec: { template: { spec } } }),
    object('batch/v1', 'CronJob', name, {
      spec: { schedule: '@daily', jobTemplate: { spec: { template: { spec } } } },
    }),
  ];
  const countDenials = async (name, specs) => {
    const objects = specs.flatMap((spec, index) => inEachKind(podSpec(spec), `p${index}`));
    const { findings } = await checkRepository(apps(...objects), { policy: readyMade(name) });
    const denials = findings.filter(({ rule, severity }) => rule.startsWith('pod-') && severity === 'deny');
    return specs.map((_, index) => denials.filter((denial) => denial.name === `p${index}`).length);
  };

  test('allowed-image-registries', async () => {
    const specs = [
      {},
      { containers: [container({ image: 'nginx' })] },
      { initContainers: [container({ name: 'init', image: 'registry.example.com.other.example/a' })] },
      { volumes: [{ name: 'data', image: { reference: 'data:1' } }] },
    ];
    expect(await countDenials('allowed-image-registries', specs)).toEqual([0, 3, 3, 3]);
  });

  test("no-privileged-pods agrees with the API server's baseline level", async () => {
    const secured = (securityContext) => [container({ name: 'other', securityContext })];
    const specs = [
      { hostNetwork: false, containers: secured({ privileged: false, capabilities: { add: ['CHOWN'] } }) },
      ...['containers', 'initContainers'].flatMap((list) => [
        { [list]: secured({ privileged: true }) },
        { [list]: secured({ capabilities: { add: ['CHOWN', 'SYS_ADMIN'] } }) },
      ]),
      ...['hostNetwork', 'hostPID', 'hostIPC'].map((key) => ({ [key]: true })),
      { volumes: [{ name: 'root', hostPath: { path: '/' } }] },
    ];
    const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
    await plane.request('POST', '/api/v1/namespaces', { metadata: { name: 'baseline', labels } });
    await plane.request('POST', '/api/v1/namespaces/baseline/serviceaccounts', { metadata: { name: 'default' } });
    const refusals = [];
    for (const spec of specs) {
      const pod = { metadata: { name: 'pod' }, spec: podSpec(spec) };
      const { json } = await plane.request('POST', '/api/v1/namespaces/baseline/pods?dryRun=All', pod);
      refusals.push(json.message?.includes('violates PodSecurity') ? 3 : 0);
    }
    expect(refusals).toEqual([0, ...specs.slice(1).map(() => 3)]);
    expect(await countDenials('no-privileged-pods', specs)).toEqual(refusals);
  });

  test('the chart says which rules the webhook skips', async () => {
    const notesFor = (kinds) => {
      const file = join(folderWith({}), 'values.json');
      writeFileSync(file, JSON.stringify({ policy: { customRules: [{ id: 'ours', kinds, expression: 'true' }] } }));
      const args = ['install', 'fluxgate', 'charts/fluxgate', '--dry-run=server', '--kubeconfig', plane.kubeconfig];
      return mustRun(program('helm'), [...args, '--namespace', 'fluxgate', '--values', file]);
    };
    const reviewed = [...KINDS, ...Object.values(REVIEWED).map(({ kind, group }) => `${kind}.${group}`)];
    expect(await notesFor(reviewed)).not.toContain('The webhook skips');
    expect(await notesFor([...reviewed, 'Job', 'Pod'])).toMatch(/\nThe webhook skips.*\n {2}ours on Job, Pod\n/);
  });
});
