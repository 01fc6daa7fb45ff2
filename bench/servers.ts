import { openSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { startFluxgate } from '../test/support/fluxgate.js';
import { call } from '../test/support/https.js';
import { freePort, startProcess } from '../test/support/processes.js';
import { program } from '../test/support/programs.js';

/** It writes its log as in production, but the benchmark does not pay for reading it. */
export const startUnheard = (args) => startFluxgate(args, { stdio: ['ignore', openSync(devNull, 'w'), 'pipe'] });

/** `opa`, `floor` or `no-op`, with the same certificate as this fluxgate. */
export async function startPeer(name, { certDir, ca }) {
  const port = await freePort();
  const tls = [`--tls-cert-file=${certDir}/tls.crt`, `--tls-private-key-file=${certDir}/tls.key`];
  const opa = ['run', '--server', `--addr=127.0.0.1:${port}`, '--log-level=error', '--skip-version-check', ...tls];
  const running =
    name === 'opa'
      ? startProcess(program('opa'), [...opa, join(import.meta.dirname, 'patches.rego')])
      : startProcess(process.execPath, [
          '--import',
          'tsx',
          join(import.meta.dirname, 'baseline-server.ts'),
          name,
          certDir,
          `${port}`,
        ]);
  const url = `https://127.0.0.1:${port}`;
  await running.waitFor('listening', () => call(url, { method: 'POST', ca: ca(), body: { request: {} } }));
  return { port, url, ca, stop: running.stop };
}
