import type { Command } from 'commander';
import type { ProxyOptions } from '../proxy/run.js';

export function register(program: Command): void {
  program
    .command('proxy')
    .description('run a command through a local proxy that reviews and stamps its writes')
    .usage('[options] [-- command...]')
    .argument('[command...]', 'such as kubectl, flux or helm; without one, prints the path of a kubeconfig and waits')
    .option('--kubeconfig <file>', "the cluster's kubeconfig (default: KUBECONFIG, then ~/.kube/config)")
    .option('--context <name>', "the kubeconfig's context (default: the current one)")
    .option('--policy <file>', 'policy file, reloaded when it changes')
    .passThroughOptions()
    .action(async (command: string[], options: ProxyOptions) => {
      const { runProxy } = await import('../proxy/run.js');
      process.exit(await runProxy(command, options));
    });
}
