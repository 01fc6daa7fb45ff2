import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { helmRepository, releaseOf } from '../test/support/charts.js';
import { gitRepository } from '../test/support/objects.js';
import { mustRun } from '../test/support/processes.js';
import { program } from '../test/support/programs.js';
import { applying } from '../test/support/repository.js';

/** The files that `helm create app` writes into that folder. */
export async function createdChart(folder) {
  await mustRun(program('helm'), ['create', 'app'], { cwd: folder, env: { HOME: folder } });
  const entries = readdirSync(join(folder, 'app'), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

/** Every release differs, so that no cache can help a first run. */
export function releaseFile(index, replicaCount = 2) {
  const name = `app-${index}`;
  const chart = { spec: { chart: 'app', version: '0.1.0', sourceRef: { kind: 'HelmRepository', name: 'charts' } } };
  return {
    [`apps/${name}/release.yaml`]: releaseOf(
      { chart, values: { replicaCount, podLabels: { index: `${index}` } } },
      name,
    ),
  };
}

const indexes = (length) => Array.from({ length }, (_, index) => index);
const merged = (parts) => Object.assign({}, ...parts);

/** The peers fetch every source that they see, so both are on loopback. */
function clusterFiles(folder, { chartsUrl, gitUrl }) {
  return {
    [`${folder}/sync.yaml`]: [
      gitRepository('flux-system', 'flux-system', { url: gitUrl }),
      applying('flux-system', `./${folder}`),
    ],
    [`${folder}/charts.yaml`]: helmRepository({ url: chartsUrl }),
  };
}

export const LAYOUTS = {
  'a Kustomization for each app': (releases, urls) => ({
    ...clusterFiles('cluster', urls),
    ...merged(
      indexes(releases).map((index) => ({
        [`cluster/app-${index}.yaml`]: applying(`app-${index}`, `./apps/app-${index}`),
        [`apps/app-${index}/kustomization.yaml`]: { resources: ['release.yaml'] },
        ...releaseFile(index),
      })),
    ),
  }),
  'one Kustomization': (releases, urls) => ({
    ...clusterFiles('cluster', urls),
    'cluster/apps.yaml': applying('apps', './apps'),
    ...merged(indexes(releases).map((index) => releaseFile(index))),
  }),
};

/** Clusters that all apply the same releases. */
export function clustersOnOneBase(clusters, releases, urls) {
  const own = (folder) => ({ ...clusterFiles(folder, urls), [`${folder}/apps.yaml`]: applying('apps', './apps') });
  return merged([
    ...indexes(clusters).map((index) => own(`clusters/${index}`)),
    ...indexes(releases).map((index) => releaseFile(index)),
  ]);
}
