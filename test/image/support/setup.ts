import { spawnSync } from 'node:child_process';
import { mustRun, scratchDir } from '../../support/processes.js';
import { program, ROOT } from '../../support/programs.js';
import { buildahIn } from './buildah.js';
import { baseFlags, makeBase } from './stand-ins.js';

/** Makes the stand-in base and the default image, whose layers the `ci` target shares. */
export default async function setUp(project) {
  if (process.getuid() !== 0) throw new Error('test:image needs root, to run the images as other users');
  const missing = ['buildah', 'mmdebstrap', 'pgrep'].find((name) => spawnSync(name, ['--version']).error);
  if (missing) throw new Error(`${missing} is not on PATH; run: apt-get install buildah mmdebstrap procps`);
  // Before the test files run side by side.
  for (const name of ['etcd', 'kube-apiserver', 'kubectl', 'flux', 'helm', 'kustomize']) program(name);

  const store = scratchDir();
  const buildah = buildahIn(store.path);
  async function tearDown() {
    await buildah('rm', '--all');
    await mustRun('rm', ['-rf', '--one-file-system', store.path]);
  }
  try {
    await makeBase(buildah);
    await buildah.build([...(await baseFlags()), '--tag', 'localhost/fluxgate', ROOT]);
  } catch (error) {
    await tearDown();
    throw error;
  }
  project.provide('store', store.path);
  return tearDown;
}
