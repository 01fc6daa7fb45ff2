import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import jsonPatch from 'fast-json-patch';
import { call } from './https.js';
import { freePort, scratchDir, startProcess, until } from './processes.js';
import { ROOT } from './programs.js';

export const CLI = join(ROOT, 'dist/cli/main.js');

/** The compiled `fluxgate serve`, ready. `restart()` starts it again on the same ports and certificate. */
export async function startFluxgate(args = [], { command = [process.execPath, CLI], ...options } = {}) {
  const scratch = scratchDir();
  const { certDir = scratch.path, port = await freePort(), healthPort = await freePort(), ...spawnOptions } = options;
  const tls = args.includes('--ca-secret') ? [] : ['--cert-dir', certDir];
  const flags = [
    'serve',
    '--host',
    '127.0.0.1',
    '--port',
    `${port}`,
    '--health-port',
    `${healthPort}`,
    ...tls,
    ...args,
  ];
  const health = (path) => fetch(`http://127.0.0.1:${healthPort}${path}`);

  const server = {
    port,
    certDir,
    url: `https://127.0.0.1:${port}`,
    health,
    ca: () => readFileSync(join(certDir, 'ca.crt'), 'utf8'),
    logs: () =>
      server.process
        .output()
        .split('\n')
        .slice(0, -1)
        .filter((line) => line.startsWith('{'))
        .map((line) => JSON.parse(line)),
    /** The sum over the series whose line starts with this text. */
    async metric(prefix) {
      const lines = (await (await health('/metrics')).text()).split('\n').filter((line) => line.startsWith(prefix));
      return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },
    /** Resolves when the leader has begun and finished this many passes. It needs a short `--resync`. */
    async passes(count = 1) {
      const finished = () => server.metric('fluxgate_passes_total');
      // One may be under way already.
      const goal = (await finished()) + 1 + count;
      await until(`${count} passes`, async () => (await finished()) >= goal);
    },
    post: (path, body) => call(server.url + path, { method: 'POST', body, ca: server.ca() }),
    /** Both phases, as the API server runs them. */
    async admit(manifest, oldObject) {
      const review = async (path, object) =>
        (await server.post(path, admissionReview(object, oldObject))).json.response;
      const mutated = await review('/mutate', manifest);
      const patch = JSON.parse(Buffer.from(mutated.patch ?? '', 'base64').toString() || '[]');
      const object = jsonPatch.applyPatch(manifest, patch, true, false).newDocument;
      const answers = mutated.allowed ? [mutated, await review('/validate', object)] : [mutated];
      return {
        object,
        patch,
        denial: answers.at(-1).status?.message,
        warnings: answers.flatMap(({ warnings = [] }) => warnings),
      };
    },
    async restart() {
      await server.process?.stop('SIGINT');
      server.process = startProcess(command[0], [...command.slice(1), ...flags], spawnOptions);
      await server.process.waitFor('ready', async () => (await health('/readyz')).ok);
    },
    /** An outage that releases the Lease. */
    pause: () => server.process.stop('SIGINT'),
    async stop() {
      await server.pause();
      scratch.remove();
    },
  };
  await server.restart();
  return server;
}

export function admissionReview(object, oldObject = null, request = {}) {
  const [version, group = ''] = object.apiVersion.split('/').reverse();
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    request: {
      uid: randomUUID(),
      kind: { group, version, kind: object.kind },
      namespace: object.metadata?.namespace,
      name: object.metadata?.name,
      operation: oldObject ? 'UPDATE' : 'CREATE',
      userInfo: { username: 'admin', groups: ['system:masters'] },
      object,
      oldObject,
      dryRun: false,
      ...request,
    },
  };
}
