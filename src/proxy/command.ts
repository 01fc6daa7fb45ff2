import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { KubeContext } from '../kube/context.js';
import type { Endpoint } from './server.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
// As a shell has them.
const NOT_FOUND = 127;
const NOT_EXECUTABLE = 126;
const BY_SIGNAL = 128;

/** Runs the command with a kubeconfig that leads through the proxy, or without one waits for a signal. Gives the exit status. */
export function runBehind(
  proxy: Endpoint,
  context: KubeContext,
  [command, ...args]: readonly string[],
  log: (message: string) => void,
): Promise<number> {
  return new Promise<number>((resolve) => {
    // Before the token is on disk, so that no signal can leave it there.
    for (const signal of SIGNALS) process.on(signal, () => (child ? child.kill(signal) : resolve(0)));
    const folder = mkdtempSync(join(tmpdir(), 'fluxgate-proxy-'));
    process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
    const kubeconfig = join(folder, 'kubeconfig');
    writeFileSync(kubeconfig, JSON.stringify(kubeconfigFor(proxy, context), undefined, 2), { mode: 0o600 });

    // kubectl caches discovery by port, and the next run on this port may be for another cluster.
    const env = { KUBECACHEDIR: join(folder, 'cache'), ...process.env, KUBECONFIG: kubeconfig };
    const child = command === undefined ? undefined : spawn(command, args, { env, stdio: 'inherit' });
    if (!child) {
      process.stdout.write(`${kubeconfig}\n`);
      const advice = 'set KUBECONFIG to the path printed, and stop with Ctrl-C';
      log(`proxying the context "${context.name}" on ${proxy.url}; ${advice}`);
    }
    child?.on('exit', (code, signal) => resolve(code ?? BY_SIGNAL + (signal ? constants.signals[signal] : 0)));
    child?.on('error', ({ code }: NodeJS.ErrnoException) => {
      log(`cannot run ${command}: ${code === 'ENOENT' ? 'command not found' : code}`);
      resolve(code === 'ENOENT' ? NOT_FOUND : NOT_EXECUTABLE);
    });
  });
}

function kubeconfigFor({ url, ca, token }: Endpoint, { name, namespace }: KubeContext): object {
  const cluster = { server: url, 'certificate-authority-data': Buffer.from(ca).toString('base64') };
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'fluxgate', cluster }],
    users: [{ name: 'fluxgate', user: { token } }],
    contexts: [{ name, context: { cluster: 'fluxgate', user: 'fluxgate', namespace } }],
    'current-context': name,
  };
}
