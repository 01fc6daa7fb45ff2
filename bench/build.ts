import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { CLI } from '../test/support/fluxgate.js';
import { scratchDir, startProcess } from '../test/support/processes.js';
import { program } from '../test/support/programs.js';

const SAMPLE_EVERY_MS = 50;

// Every app differs, so that the cache cannot help a first run. Each has a variable, and a patch that loads a schema.
function appFiles(index) {
  const name = `app-${index}`;
  const head = (apiVersion, kind) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n`;
  return {
    [`cluster/${name}.yaml`]: `${head('kustomize.toolkit.fluxcd.io/v1', 'Kustomization')}  namespace: flux-system
spec:
  interval: 10m
  path: ./apps/${name}
  prune: true
  targetNamespace: default
  sourceRef: { kind: GitRepository, name: flux-system }
  postBuild:
    substitute: { HOST: ${name}.example.com }
`,
    [`apps/${name}/kustomization.yaml`]:
      'resources: [deployment.yaml, service.yaml]\npatches:\n  - path: replicas.yaml\n',
    [`apps/${name}/replicas.yaml`]: `${head('apps/v1', 'Deployment')}spec:\n  replicas: 2\n`,
    [`apps/${name}/service.yaml`]: `${head('v1', 'Service')}spec:\n  ports:\n    - port: 80\n`,
    [`apps/${name}/deployment.yaml`]: `${head('apps/v1', 'Deployment')}spec:
  selector:
    matchLabels: { app: ${name} }
  template:
    metadata:
      labels: { app: ${name} }
    spec:
      containers:
        - name: app
          image: registry.example.com/${name}:1.0.0
          env:
            - name: HOST
              value: \${HOST}
`,
  };
}

function write(path, text, options) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, options);
}

/** A repository with an empty cache, and a kustomize that logs when a build starts and ends. */
function prepare(folder, apps) {
  const root = join(folder, 'repository');
  for (let index = 0; index < apps; index++) {
    for (const [path, text] of Object.entries(appFiles(index))) write(join(root, path), text);
  }
  const log = join(folder, 'log');
  const run = `echo start >> '${log}'\n'${program('kustomize')}' "$@"\nstatus=$?\necho end >> '${log}'\nexit $status`;
  // Every run asks for the version, which is part of the cache's keys.
  const version = `[ "$1" = version ] && exec '${program('kustomize')}' version`;
  write(join(folder, 'bin/kustomize'), `#!/bin/sh\n${version}\n${run}\n`, { mode: 0o755 });
  return { folder, root, log, apps };
}

/** Of a process and all below it. */
function residentMib(pid) {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + residentMib(child), own);
  } catch {
    // It has ended.
    return 0;
  }
}

function mostAtOnce(events) {
  let running = 0;
  let most = 0;
  for (const event of events) {
    running += event === 'start' ? 1 : -1;
    most = Math.max(most, running);
  }
  return most;
}

/** One run of the whole command, start-up included. */
async function check({ folder, root, log, apps }) {
  writeFileSync(log, '');
  const args = ['check', '--build', '--offline', '--output=json', '--root=.', `--cache-dir=${folder}/cache`, 'cluster'];
  const env = { ...process.env, PATH: `${folder}/bin:${process.env.PATH}` };
  const start = performance.now();
  const command = startProcess(process.execPath, [CLI, ...args], { cwd: root, env });
  let peakMib = 0;
  const sampler = setInterval(() => (peakMib = Math.max(peakMib, residentMib(command.pid))), SAMPLE_EVERY_MS);
  const status = await command.exited;
  const seconds = (performance.now() - start) / 1000;
  clearInterval(sampler);

  // The entry is built too.
  if (status !== 0 || JSON.parse(command.output()).summary.kustomizations !== apps + 1) {
    throw new Error(`check --build did not do the expected work: ${command.output().slice(-1000)}`);
  }
  const events = readFileSync(log, 'utf8').match(/\w+/g) ?? [];
  return { seconds, peakMib, runs: events.length / 2, atOnce: mostAtOnce(events) };
}

export default async function measureBuild({ apps = 100 } = {}) {
  const scratch = scratchDir();
  try {
    const small = prepare(join(scratch.path, 'one'), apps);
    const first = await check(small);
    const second = await check(small);
    const edited = join(small.root, 'apps/app-0/replicas.yaml');
    writeFileSync(edited, readFileSync(edited, 'utf8').replace('replicas: 2', 'replicas: 3'));
    const afterEdit = await check(small);
    const tenfold = await check(prepare(join(scratch.path, 'ten'), apps * 10));

    const few = `check --build, ${apps} Kustomizations`;
    const many = `check --build, ${(apps * 10).toLocaleString('en')} Kustomizations`;
    return [
      {
        name: few,
        figure: `${first.atOnce} kustomize builds at once (${first.runs} in all, ${first.seconds.toFixed(1)} s)`,
        target: 'side by side',
        met: first.atOnce >= Math.min(2, availableParallelism()),
      },
      {
        name: `${few}, a second time`,
        figure: `${second.runs} kustomize builds (${second.seconds.toFixed(1)} s)`,
        target: 'none',
        met: second.runs === 0,
      },
      {
        name: `${few}, one of them changed`,
        figure: `${afterEdit.runs} kustomize builds (${afterEdit.seconds.toFixed(1)} s)`,
        target: 'only its own',
        met: afterEdit.runs > 0 && afterEdit.runs <= Math.ceil(first.runs / (apps + 1)),
      },
      {
        name: many,
        figure: `${(tenfold.seconds / first.seconds).toFixed(1)} times as long (${tenfold.seconds.toFixed(1)} s)`,
        target: 'at most 12 times',
        met: tenfold.seconds <= 12 * first.seconds,
      },
      {
        name: `${many}, memory with its tools`,
        figure: `${tenfold.peakMib.toFixed(0)} MiB`,
        target: 'at most 512 MiB',
        // Without /proc nothing was measured.
        met: tenfold.peakMib > 0 && tenfold.peakMib <= 512,
      },
    ];
  } finally {
    scratch.remove();
  }
}
