import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../test/support/fluxgate.js';
import { scratchDir } from '../test/support/processes.js';

const FILES_PER_APP = 5;

// Every app differs, so that no cache of parsed text flatters the figure. Every tenth has a mistake to locate.
function appFiles(index) {
  const name = `app-${index}`;
  const head = (apiVersion, kind) =>
    `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n  namespace: team-${index % 20}\n`;
  const environment = Array.from({ length: 30 }, (_, n) => `      SETTING_${n}: "${name}-${n}"\n`).join('');
  return {
    'release.yaml': `${head('helm.toolkit.fluxcd.io/v2', 'HelmRelease')}spec:
  ${index % 10 === 0 ? 'timeOut' : 'timeout'}: 5m
  interval: 10m
  chart:
    spec:
      chart: ${name}
      version: 1.2.${index}
      sourceRef: { kind: HelmRepository, name: charts }
  valuesFrom:
    - { kind: ConfigMap, name: ${name} }
  postRenderers:
    - kustomize:
        patches:
          - target: { kind: Deployment, name: ${name} }
            patch: |
              - op: add
                path: /spec/template/metadata/labels/app
                value: ${name}
  values:
    image: registry.example.com/${name}:1.0.0 # {"$imagepolicy": "flux-system:${name}"}
    environment:
${environment}`,
    'sync.yaml': `${head('kustomize.toolkit.fluxcd.io/v1', 'Kustomization')}spec:
  interval: 10m
  path: ./apps/${name}
  prune: true
  sourceRef: { kind: GitRepository, name: platform }
  dependsOn: ${index < 20 ? '[]' : `[{ name: app-${index - 20} }]`}
`,
    'values.yaml': `${head('v1', 'ConfigMap')}data:\n  values.yaml: |\n    replicas: ${index}\n`,
    'service.yaml': `${head('v1', 'Service')}spec:\n  ports:\n    - port: 80\n`,
    'kustomization.yaml': 'resources:\n  - release.yaml\n  - values.yaml\n  - service.yaml\n',
  };
}

function writeRepository(root, files) {
  for (let index = 0; index < files / FILES_PER_APP; index++) {
    const folder = join(root, `app-${index}`);
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(appFiles(index))) writeFileSync(join(folder, name), text);
  }
  return root;
}

/** The median wall time of the whole command, start-up included. */
function secondsFor(path, objects, runs) {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    const result = spawnSync(process.execPath, [CLI, 'check', path], { encoding: 'utf8', maxBuffer: 1e8 });
    if (result.status !== 0 || !result.stdout.includes(`Checked ${objects} object`)) {
      throw new Error(`check did not do the expected work: ${result.stderr}${result.stdout.slice(-500)}`);
    }
    return (performance.now() - start) / 1000;
  });
  return times.sort((one, other) => one - other)[Math.floor(runs / 2)];
}

export default async function measureCheck() {
  const scratch = scratchDir();
  try {
    const repository = writeRepository(join(scratch.path, 'one'), 1700);
    const one = secondsFor(join(repository, 'app-0/release.yaml'), 1, 9);
    const whole = secondsFor(repository, 680, 5);
    const tenfold = secondsFor(writeRepository(join(scratch.path, 'ten'), 17_000), 6800, 3);
    return [
      { name: 'check, one file', figure: `${one.toFixed(2)} s`, target: 'under 0.4 s', met: one < 0.4 },
      { name: 'check, 1,700 files', figure: `${whole.toFixed(2)} s`, target: 'under 3 s', met: whole < 3 },
      {
        name: 'check, 17,000 files',
        figure: `${(tenfold / whole).toFixed(1)} times as long (${tenfold.toFixed(1)} s)`,
        target: 'at most 12 times',
        met: tenfold <= 12 * whole,
      },
    ];
  } finally {
    scratch.remove();
  }
}
