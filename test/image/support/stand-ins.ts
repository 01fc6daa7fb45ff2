import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { mustRun } from '../../support/processes.js';
import { program, ROOT } from '../../support/programs.js';

// What the Dockerfile would download, made of this machine's packages. Mirrors and CAs are the machine's own.

const BASE = 'localhost/stand-in';
const ARCH = { x64: 'amd64', arm64: 'arm64' }[process.arch];
const CA_FILE = '/etc/machine-ca.crt';

/** Debian with Node 24 and, like Node's own image, a user 1000, an entrypoint and a command. */
export async function makeBase(buildah) {
  const container = await buildah('from', 'scratch');
  const root = await buildah('mount', container);
  await mustRun('tar', ['-xf', await debianArchive(), '-C', root, '--exclude=./dev/*']);
  await mustRun('cp', ['-a', `${dirname(dirname(program('node24')))}/.`, join(root, 'usr/local')]);
  await mustRun('useradd', ['--prefix', root, '--uid', '1000', '--user-group', '--create-home', 'node']);
  writeFileSync(join(root, 'usr/local/bin/docker-entrypoint.sh'), '#!/bin/sh\nexec "$@"\n', { mode: 0o755 });
  const settings = await npmSettings(root);
  const variables = ['PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin', ...settings];
  const config = ['--entrypoint', '["docker-entrypoint.sh"]', '--cmd', 'node'];
  await buildah('config', ...config, ...variables.flatMap((variable) => ['--env', variable]), container);
  await buildah('commit', '--rm', '--quiet', '--format', 'docker', container, BASE);
}

/** With the program where Flux's own image has it. Resolves with the image's name. */
export async function makeFluxImage(buildah) {
  const container = await buildah('from', 'scratch');
  await buildah('copy', container, program('flux'), '/usr/local/bin/flux');
  await buildah('commit', '--rm', '--quiet', container, 'localhost/flux');
  return 'localhost/flux';
}

/** The machine's own release of Debian. It is kept in `.tools`, since it takes half a minute. */
async function debianArchive() {
  const [, suite] = /^VERSION_CODENAME=(\w+)/m.exec(readFileSync('/etc/os-release', 'utf8'));
  const archive = join(ROOT, '.tools', `debian-${suite}.tar`);
  if (existsSync(archive)) return archive;

  const ofSuite = ['Origin: Debian', `Codename: ${suite}`, 'Component: main'];
  const [mirror] = (await mustRun('apt-get', ['indextargets', '--format', '$(REPO_URI)', ...ofSuite])).split('\n');
  if (!mirror) throw new Error(`apt knows no mirror of Debian ${suite}; this test needs Debian, and apt-get update`);
  const ofNetwork = (await mustRun('apt-config', ['dump'])).match(/^Acquire::(Check-|https?::).*/gm) ?? [];
  const options = [...ofNetwork, 'Acquire::Retries "5";'].map((option) => `--aptopt=${option}`);
  const partial = `${archive}.${process.pid}.tar`;
  mkdirSync(dirname(archive), { recursive: true });
  await mustRun('mmdebstrap', ['--variant=apt', ...options, suite, partial, `deb ${mirror} ${suite} main`]);
  renameSync(partial, archive);
  return archive;
}

const npmSetting = async (name) => (await mustRun('npm', ['config', 'get', name])).trim().replace(/^null$/, '');

/** As variables. The CA file is copied to this root. */
async function npmSettings(root) {
  const settings = { registry: await npmSetting('registry'), prefer_offline: true, update_notifier: false };
  const caFile = (await npmSetting('cafile')) || process.env.NODE_EXTRA_CA_CERTS;
  if (caFile) {
    cpSync(caFile, join(root, CA_FILE), { dereference: true });
    settings.cafile = CA_FILE;
  }
  return Object.entries(settings).map(([name, value]) => `npm_config_${name}=${value}`);
}

/** Flags for a build on the stand-in. The machine's npm cache spares it the downloads. */
export async function baseFlags() {
  const cache = join(await npmSetting('cache'), '_cacache');
  mkdirSync(cache, { recursive: true });
  return [...buildArgs({ BUILD_IMAGE: BASE, BASE_IMAGE: BASE }), '--volume', `${cache}:/root/.npm/_cacache`];
}

export const buildArgs = (args) => Object.entries(args).flatMap(([name, value]) => ['--build-arg', `${name}=${value}`]);

/** Serves helm and kustomize on loopback, in archives that are named and laid out as their makers' are. */
export async function serveReleases(folder) {
  async function archiveOf(name, path) {
    cpSync(program(name), join(folder, path), { dereference: true });
    const archive = join(folder, `${name}.tgz`);
    await mustRun('tar', ['-cf', archive, '-I', 'gzip -1', '-C', folder, path]);
    return readFileSync(archive);
  }
  const [helm, kustomize] = [await archiveOf('helm', `linux-${ARCH}/helm`), await archiveOf('kustomize', 'kustomize')];
  const routes = [
    [new RegExp(`^/helm-v[\\d.]+-linux-${ARCH}\\.tar\\.gz$`), helm],
    [new RegExp(`^/kustomize/(v[\\d.]+)/kustomize_\\1_linux_${ARCH}\\.tar\\.gz$`), kustomize],
  ];
  const server = createServer(({ url }, response) => {
    const [, archive] = routes.find(([path]) => path.test(url)) ?? [];
    response.writeHead(archive ? 200 : 404, { 'content-length': archive?.length ?? 0 }).end(archive);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const sumOf = (archive) => createHash('sha256').update(archive).digest('hex');
  return {
    places: { HELM_RELEASES: url, KUSTOMIZE_RELEASES: url },
    sums: { HELM_SHA256: sumOf(helm), KUSTOMIZE_SHA256: sumOf(kustomize) },
    stop: () => server.close().closeAllConnections(),
  };
}
