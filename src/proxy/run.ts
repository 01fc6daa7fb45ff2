import { watchPolicy } from '../engine/policy/watch.js';
import { Connection } from '../kube/connection.js';
import { loadContext } from '../kube/kubeconfig.js';
import { runBehind } from './command.js';
import { startProxy } from './server.js';
import { Upstream } from './upstream.js';

export interface ProxyOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly policy?: string;
}

/** Resolves with the exit status, for the caller to exit with. */
export async function runProxy(commandLine: readonly string[], options: ProxyOptions): Promise<number> {
  const log = stderrLog();
  const policy = await watchPolicy(options.policy, {
    onReload: () => log('the policy is reloaded'),
    onError: (error) => log(`the last good policy stays in force: ${error.message}`),
    onSkipped: log,
  });
  const context = loadContext(options.kubeconfig, options.context);
  const upstream = new Upstream(new Connection(context));
  const proxy = await startProxy({ upstream, policy: () => policy.current(), log });

  const status = await runBehind(proxy, context, commandLine, log);
  await proxy.drain();
  return status;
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
