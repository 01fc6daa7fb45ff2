import { once } from 'node:events';
import { realpathSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../support/check.js';
import { run } from '../../support/processes.js';
import { program } from '../../support/programs.js';
import { adapted, FAILURES, RECORDING } from '../../support/tool-failures.js';

// With RECORD=1, the tools' answers replace those that `npm test` reads.

const recorded = {};
afterAll(() => {
  if (process.env.RECORD) writeFileSync(RECORDING, `${JSON.stringify(recorded, undefined, 2)}\n`);
});

async function clusterThatHangsUp() {
  const server = createServer((socket) => socket.end('no HTTP\n\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return ['--dry-run=server', `--kube-apiserver=http://127.0.0.1:${server.address().port}`];
}

async function ask({ tool, files, how: { name = 'web', withCluster, isKilled, isFull } }) {
  const folder = realpathSync(folderWith(files));
  const cluster = withCluster ? await clusterThatHangsUp() : [];
  const args = tool === 'helm' ? ['template', ...cluster, name, folder] : ['build', folder];
  const script = `"$@" ${isFull ? '>/dev/full' : ''} & ${isKilled ? 'kill -9 $!;' : ''} wait $!`;
  const env = { PATH: process.env.PATH, HOME: folderWith({}) };
  const { status, stdout, stderr } = await run('sh', ['-c', script, 'sh', program(tool), ...args], { env });
  return { status, stdout, stderr: stderr.replaceAll(`${folder}/`, '').replaceAll(folder, '.') };
}

// Only Linux has /dev/full.
test.each(FAILURES.filter(({ how }) => !how.isFull || process.platform === 'linux'))('$id', async (failure) => {
  recorded[failure.id] = await ask(failure);
  expect(adapted(failure, recorded[failure.id])).toMatchObject(failure.result);
});
