import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { createAuthority, DAY_MS, issueLeaf, LOOPBACK_NAMES } from '../../src/tls/certificates.js';
import { CLI } from '../support/fluxgate.js';
import { startGitServer } from '../support/git-server.js';
import { run } from '../support/processes.js';
import { startRegistry } from '../support/registry.js';
import { applying, ENTRY, repositoryWith } from '../support/repository.js';

async function behindTls(port, authority) {
  const server = createServer(await issueLeaf(authority, LOOPBACK_NAMES, DAY_MS), (socket) => {
    const upstream = connect(port, '127.0.0.1').on('error', () => socket.destroy());
    socket
      .on('error', () => upstream.destroy())
      .pipe(upstream)
      .pipe(socket);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const source = (kind, name, spec) => [
  {
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind,
    metadata: { name, namespace: 'flux-system' },
    spec: { interval: '1m', ...spec },
  },
  applying(name, './', { sourceRef: { kind, name } }),
];
const namespace = (name) => ({ 'namespace.yaml': { apiVersion: 'v1', kind: 'Namespace', metadata: { name } } });

test('check --build follows Kustomizations into Git and into a registry with a trusted certificate', async () => {
  const git = await startGitServer();
  const registry = await startRegistry();
  onTestFinished(() => Promise.all([git.stop(), registry.stop()]));
  await git.commit('team', namespace('from-git'));
  await registry.pushArtifact('team:latest', namespace('from-oci'));
  const authority = await createAuthority(DAY_MS);
  const port = await behindTls(Number(new URL(registry.urlOf('')).port), authority);
  const root = repositoryWith({
    'ca.crt': authority.cert,
    [`${ENTRY}/git.yaml`]: source('GitRepository', 'git', { url: git.urlOf('team'), ref: { branch: 'main' } }),
    [`${ENTRY}/oci.yaml`]: source('OCIRepository', 'oci', { url: `oci://127.0.0.1:${port}/team` }),
  });
  async function check(flags, env) {
    const args = [
      CLI,
      'check',
      '--build',
      '--root=.',
      '--cache-dir',
      repositoryWith({}),
      '--output=json',
      ...flags,
      ENTRY,
    ];
    const { stdout } = await run(process.execPath, args, { cwd: root, env: { ...process.env, ...env } });
    const { summary, unchecked } = JSON.parse(stdout);
    return { built: summary.kustomizations, reasons: unchecked.map(({ reason }) => reason).join('\n') };
  }

  const trusting = { NODE_EXTRA_CA_CERTS: join(root, 'ca.crt') };
  expect(await check([], trusting)).toEqual({ built: 3, reasons: '' });
  expect(await check([], {})).toEqual({
    built: 2,
    reasons: expect.stringMatching(/certificate.*--source OCIRepository/),
  });
  git.requests.length = 0;
  expect(await check(['--offline'], trusting)).toEqual({ built: 1, reasons: expect.stringContaining('--offline') });
  expect(git.requests).toEqual([]);
});
