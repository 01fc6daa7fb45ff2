import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fetchSource } from '../../src/builder/fetch/fetch-source.js';
import { Tools } from '../../src/builder/tools.js';
import { compileRange } from '../../src/syntax/semver-match.js';
import { parseVersion } from '../../src/syntax/semver.js';
import { mustRun, scratchDir } from '../support/processes.js';
import { program } from '../support/programs.js';
import { startRegistry } from '../support/registry.js';

const scratch = scratchDir();
const tools = new Tools(60_000);
let registry;
beforeAll(async () => (registry = await startRegistry()));
afterAll(() => Promise.all([registry.stop(), tools.close(), scratch.remove()]));

async function fetchFiles(spec) {
  const source = { kind: 'OCIRepository', metadata: { namespace: 'team', name: 'app' }, spec };
  const { regular } = await fetchSource(source, { tools, cacheDir: scratch.path, offline: false });
  return Object.fromEntries([...regular].map(([path, file]) => [path, file.read().toString()]));
}

test('what `flux push artifact` pushed comes back', async () => {
  const files = { 'a.yaml': 'first', [`${'long/'.repeat(60)}größe.yaml`]: 'deep' };
  const digest = await registry.pushArtifact('manifests:1.0.0', files);
  await registry.pushArtifact('manifests:1.1.0', { 'a.yaml': 'second' });
  const url = registry.urlOf('manifests');
  expect(await fetchFiles({ url, ref: { digest } })).toEqual(files);
  expect(await fetchFiles({ url, ref: { semver: '^1' } })).toEqual({ 'a.yaml': 'second' });
});

test('a chart that `helm push` tagged with an underscore is in the range', async () => {
  await registry.push('charts', { 'app/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.2.0+build' } });
  const layerSelector = { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', operation: 'copy' };
  const files = await fetchFiles({ url: registry.urlOf('charts/app'), ref: { semver: '1.x' }, layerSelector });
  expect(files['app/Chart.yaml']).toContain('1.2.0+build');
});

test("ranges mean what they mean to Helm's semverCompare, which is Flux's library", async () => {
  const operators = ['', '=', '!=', '>', '<', '>=', '=>', '<=', '=<', '~', '~>', '^'];
  const bounds = '* 0 0.0 0.0.0 0.0.3 0.2 0.2.3 1 1.x 1.x.3 1.2 v1.2.x 1.2.3 1.2.3-rc.2 1.2-0 1-0 x-0 1.2.3+a'.split(
    ' ',
  );
  const ranges = [
    ...operators.flatMap((operator) => bounds.map((bound) => operator + bound)),
    ...['1.2 - 1.3', '0.2.3 - 1 || 2', '>=1.0.0-0 <2', '>= 1.2, != 1.2.3', '^0.2 || >=1.2.3-0', '1 - 2, !=1.2.3'],
  ];
  const versions = [
    ...'0.0.0 0.0.3 0.0.4 0.1.0 0.2.3 0.2.9 0.3.0 1.0.0 1.2.0 1.2.3 v1.2.3+b 1.2.4 1.3.0 1.03.1 2.0.0 1.2'.split(' '),
    ...'0.0.0-0 1.2.0-0 1.2.3-1 1.2.3-rc 1.2.3-rc.2 1.2.3-rc.10 1.2.3-rc.2.1 1.2.3-rc.a 2.0.0-a'.split(' '),
  ];
  const chart = join(scratch.path, 'oracle');
  mkdirSync(join(chart, 'templates'), { recursive: true });
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: oracle\nversion: 1.0.0\n');
  writeFileSync(join(chart, 'values.yaml'), JSON.stringify({ ranges, versions }));
  const line = '# {{ $range }}:{{ range $.Values.versions }}{{ if semverCompare $range . }} {{ . }}{{ end }}{{ end }}';
  writeFileSync(join(chart, 'templates/all.yaml'), `{{ range $range := .Values.ranges }}${line}\n{{ end }}`);
  const output = await mustRun(program('helm'), ['template', chart], { env: { HOME: scratch.path } });

  const ours = ranges.map((range) => {
    const taken = versions.filter((version) => compileRange(range)(parseVersion(version)));
    return [`# ${range}:`, ...taken].join(' ');
  });
  expect(ours).toEqual(output.trim().split('\n').slice(2));
});
