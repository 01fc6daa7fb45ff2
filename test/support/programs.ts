import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const PACKAGES = {
  etcd: 'etcd',
  'kube-apiserver': 'kubernetes-server=1.34',
  kubectl: 'kubernetes-client=1.34',
  flux: 'flux=2.8',
  kustomize: 'kustomize=5.8',
  helm: 'kubernetes-helm=4',
  helm3: 'kubernetes-helm=3.19',
  // The oldest that fluxgate takes. It has another validator for schemas.
  'helm3.14': 'kubernetes-helm=3.14',
  crane: 'crane',
  actionlint: 'actionlint',
  gh: 'gh',
  opa: 'opa',
  node24: 'nodejs=24',
};

// conda-forge lacks these. The first package that exists is taken: later releases of Debian have split promtool off.
const DEBIAN_PACKAGES = { promtool: ['promtool', 'prometheus'], 'docker-registry': ['docker-registry'] };

// Programs that come in another's package, and so are installed in its folder.
const INSTALLED_WITH = { 'kube-controller-manager': 'kube-apiserver' };

// Other versions of a program. They have its name, so PATH is not asked.
const VERSION_OF = { helm3: 'helm', 'helm3.14': 'helm', node24: 'node' };

/** The path of a real program: from PATH, or installed into `.tools`. Throws when it cannot be had. */
export function program(name) {
  const folder = INSTALLED_WITH[name] ?? name;
  const prefix = join(ROOT, '.tools', folder);
  const onPath = VERSION_OF[name] ? [] : (process.env.PATH ?? '').split(delimiter);
  const find = () =>
    [...onPath, join(prefix, 'bin')].map((dir) => join(dir, VERSION_OF[name] ?? name)).find(existsSync);
  if (find()) return find();
  if (DEBIAN_PACKAGES[name]) return unpackFromDebian(name, prefix);

  const args = ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', PACKAGES[folder]];
  const install = spawnSync('micromamba', args, { encoding: 'utf8' });
  if (find()) return find();
  const place = VERSION_OF[name] ? `at ${join(prefix, 'bin', VERSION_OF[name])}` : 'on PATH';
  throw new Error(
    `${name} is not ${place}, and micromamba could not install it (${install.error?.message ?? install.stderr.trim()}).\n` +
      `Put it there, or install micromamba (https://mamba.readthedocs.io) to get conda-forge's ${PACKAGES[folder]}.`,
  );
}

/** The package is only unpacked, which needs no root. */
function unpackFromDebian(name, prefix) {
  const path = join(prefix, 'usr/bin', name);
  if (existsSync(path)) return path;
  mkdirSync(join(prefix, 'lists/partial'), { recursive: true });
  const apt = 'apt-get -qq -o Dir::State::lists="$PWD/lists" -o Dir::Cache="$PWD"';
  const attempts = DEBIAN_PACKAGES[name].map((one) => `${apt} download ${one}`).join(' || ');
  const download = `${apt} update && { ${attempts}; } && dpkg-deb -x *.deb .`;
  const { stderr } = spawnSync('sh', ['-c', download], { cwd: prefix, encoding: 'utf8' });
  if (existsSync(path)) return path;
  throw new Error(`${name} is not on PATH, and apt-get could not fetch it (${stderr?.trim()}). Put it on PATH.`);
}

/** For a global set-up, so that test files running side by side do not install into one folder. */
export default function installPrograms() {
  for (const name of Object.keys(PACKAGES)) if (!['opa', 'node24'].includes(name)) program(name);
}
