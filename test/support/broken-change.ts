import { expect } from 'vitest';
import { helmRelease } from './objects.js';
import { mustRun } from './processes.js';
import { writeFiles } from './registry.js';

// For an installed fluxgate: a change whose fault it finds only with git, kustomize and helm together.
// Without flux, a schema would be unchecked.

const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
const overlay = (host) => ({
  resources: ['release.yaml'],
  patches: [
    { target: { kind: 'HelmRelease' }, patch: JSON.stringify([{ op: 'add', path: '/spec/values', value: { host } }]) },
  ],
});

/** The last commit takes away a value that the chart requires. */
export async function writeBrokenChange(root) {
  async function commit(files) {
    writeFiles(root, files);
    const script = 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm Test';
    await mustRun('sh', ['-c', script], { cwd: root });
  }
  await commit({
    'chart/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
    'chart/templates/settings.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  host: {{ required "set a host" .Values.host }}\n',
    'cluster/release.yaml': helmRelease('flux-system', 'app', { chart: { spec: { chart: './chart', sourceRef } } }),
    'cluster/kustomization.yaml': overlay('example.com'),
  });
  await commit({ 'cluster/kustomization.yaml': overlay('') });
}

/** `fluxgate` runs the command in that repository, and resolves with `{ status, stdout, stderr }`. */
export async function expectBrokenChangeFound(fluxgate) {
  const result = await fluxgate(['check', '--build', '--offline', '--base', 'HEAD~1', '--output', 'json', 'cluster']);
  expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining('"findings"') });
  const { findings, unchecked } = JSON.parse(result.stdout);
  expect(findings).toMatchObject([
    { rule: 'render-failed', severity: 'deny', new: true, message: expect.stringContaining('set a host') },
  ]);
  expect(unchecked).toEqual([]);
}
