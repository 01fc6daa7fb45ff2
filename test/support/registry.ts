import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { freePort, mustRun, scratchDir, startProcess } from './processes.js';
import { program } from './programs.js';

export const LOGIN = { username: 'reader', password: 'open-sesame' };
const HTPASSWD = 'reader:$2a$10$kFJd.pgzvSv1yppTjEJxXuDp2l6874dUW0UYkputpadoGFZcSRXlS';

export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    const isWritten = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(root, name), isWritten ? content : stringify(content));
  }
}

function startWithLogin(folder, address) {
  const auth = { htpasswd: { realm: 'test', path: join(folder, 'htpasswd') } };
  const config = { version: '0.1', storage: { inmemory: {} }, http: { addr: address }, auth };
  writeFiles(folder, { htpasswd: HTPASSWD, 'config.yaml': config });
  return startProcess(program('docker-registry'), ['serve', join(folder, 'config.yaml')]);
}

/** An OCI registry in memory and on loopback: go-containerregistry's or, to ask for LOGIN, the CNCF's Distribution. */
export async function startRegistry({ login = false } = {}) {
  const scratch = scratchDir();
  const address = `127.0.0.1:${await freePort()}`;
  const registry = login
    ? startWithLogin(scratch.path, address)
    : startProcess(program('crane'), ['registry', 'serve', '--address', address]);
  await registry.waitFor('ready', () => fetch(`http://${address}/v2/`));
  const helm = (...args) => mustRun(program('helm'), args, { env: { HOME: scratch.path }, cwd: scratch.path });
  if (login) await helm('registry', 'login', '--plain-http', '-u', LOGIN.username, '-p', LOGIN.password, address);
  return {
    address,
    /** Where `helm registry login` has left the login. */
    helmConfig: join(scratch.path, '.config/helm/registry/config.json'),
    urlOf: (folder) => `oci://${address}/${folder}`,
    /** Packages the chart that these files hold in `app/`, and pushes it as `FOLDER/app`. */
    async push(folder, files) {
      const { version } = files['app/Chart.yaml'];
      const root = join(scratch.path, folder, version);
      writeFiles(root, files);
      await helm('package', join(root, 'app'), '--destination', root);
      await helm('push', '--plain-http', join(root, `app-${version}.tgz`), `oci://${address}/${folder}`);
    },
    /** Pushes these files as `flux push artifact` does, and resolves with the digest. `name` is `REPOSITORY:TAG`. */
    async pushArtifact(name, files) {
      const root = mkdtempSync(join(scratch.path, 'artifact-'));
      writeFiles(root, files);
      const origin = ['--source', 'test', '--revision', 'test'];
      const args = ['push', 'artifact', `oci://${address}/${name}`, '--path', root, ...origin, '--output', 'json'];
      return JSON.parse(await mustRun(program('flux'), args, { env: { HOME: scratch.path } })).digest;
    },
    async stop() {
      await registry.stop();
      scratch.remove();
    },
  };
}
