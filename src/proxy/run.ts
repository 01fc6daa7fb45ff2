import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { watchPolicy } from '../engine/policy/watch.js';
import { Connection } from '../kube/connection.js';
import type { KubeContext } from '../kube/context.js';
import { loadContext } from '../kube/kubeconfig.js';
import { type Endpoint, startProxy } from './server.js';
import { Upstream } from './upstream.js';

export interface ProxyOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly policy?: string;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
// As a shell has them.
const NOT_FOUND = 127;
const NOT_EXECUTABLE = 126;
const BY_SIGNAL = 128;

/** Resolves with the exit status, for the caller to exit with. */
export async function runProxy([command, ...args]: readonly string[], options: ProxyOptions): Promise<number> {
  const log = stderrLog();
  const policy = await watchPolicy(options.policy, {
    onReload: () => log('the policy is reloaded'),
    onError: (error) => log(`the last good policy stays in force: ${error.message}`),
  });
  const context = loadContext(options.kubeconfig, options.context);
  const upstream = new Upstream(new Connection(context));
  const proxy = await startProxy({ upstream, policy: () => policy.current(), log });

  const status = await new Promise<number>((resolve) => {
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
  await proxy.drain();
  return status;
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

// Clients retry, and one cause needs saying once.
const REPEAT_AFTER_MS = 10_000;

function stderrLog(): (message: string) => void {
  let last = { message: '', time: 0 };
  return (message) => {
    if (message === last.message && Date.now() - last.time < REPEAT_AFTER_MS) return;
    last = { message, time: Date.now() };
    process.stderr.write(`fluxgate: ${message}\n`);
  };
}
