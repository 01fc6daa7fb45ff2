import { setFlagsFromString } from 'node:v8';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { durationOption } from './duration.js';
import type { ServeOptions } from './serve/run.js';

export function register(program: Command): void {
  program
    .command('serve')
    .description('run the admission webhook and, with a cluster, the controller')
    .option('--host <address>', 'address to listen on (default: all inside a pod, 127.0.0.1 outside)')
    .option('--port <port>', 'HTTPS port for /validate and /mutate', parsePort, 9443)
    .option('--health-port <port>', 'HTTP port for /healthz, /readyz and /metrics', parsePort, 8081)
    .option('--cert-dir <dir>', 'folder with tls.crt and tls.key, made for localhost when missing', 'certs')
    .option('--policy <file>', 'policy file, reloaded when it changes')
    .option('--kubeconfig <file>', 'cluster to use; inside a pod the default is its own')
    .option('--context <name>', "the kubeconfig's context (default: the current one)")
    .option('--namespace <name>', "namespace of the Lease and the CA Secret (default: the pod's or the context's)")
    .option('--name <name>', 'name of the Lease and of both webhook configurations', 'fluxgate')
    .option('--events-addr <url>', "also send Events to Flux's notification-controller at this address", parseAddress)
    .option('--webhook-token', 'stamp only for the API server, by a token kept in the mutating webhook configuration')
    .addOption(new Option('--ca-secret <name>', 'keep a CA in this Secret and maintain caBundle').conflicts('certDir'))
    .option('--tls-name <name...>', 'names in the certificate issued with --ca-secret (default: localhost)')
    .addOption(
      durationOption('--ca-lifetime <time>', 'lifetime of a CA made for --ca-secret', '365d', { most: '3650d' }),
    )
    .addOption(durationOption('--leaf-lifetime <time>', 'lifetime of a certificate issued with --ca-secret', '24h'))
    .addOption(
      durationOption('--ca-overlap <time>', 'how long a new CA is trusted before use, and an old one after', '5m'),
    )
    .addOption(durationOption('--lease-duration <time>', 'how long a lost leader is waited for', '15s'))
    .addOption(durationOption('--resync <time>', 'time between passes over all objects', '5m'))
    .addOption(durationOption('--snapshot-grace <time>', 'how long an unused snapshot of values is kept', '10m'))
    .addOption(
      durationOption('--shutdown-delay <time>', 'how long to go on serving after SIGTERM', '5s', {
        least: '0s',
        most: '1h',
      }),
    )
    .addOption(
      new Option('--log-level <level>', 'least level to log')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .action(async (options: ServeOptions) => {
      // Left alone, V8 lets the heap grow to four times the live data, which a pod's memory request must then cover.
      setFlagsFromString('--heap-growing-percent=25');
      const { serve } = await import('./serve/run.js');
      await serve(options);
      process.exit(0);
    });
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Write a number from 0 to 65535; 0 takes a free port.');
}

function parseAddress(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new InvalidArgumentError(
    'Write a URL with no user in it, such as http://notification-controller.flux-system/.',
  );
}
