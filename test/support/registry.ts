import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { freePort, mustRun, scratchDir, startProcess } from './processes.js';
import { program } from './programs.js';

function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof content === 'string' ? content : stringify(content));
  }
}

/** go-containerregistry's OCI registry, in memory and on loopback. */
export async function startRegistry() {
  const scratch = scratchDir();
  const address = `127.0.0.1:${await freePort()}`;
  const registry = startProcess(program('crane'), ['registry', 'serve', '--address', address]);
  await registry.waitFor('ready', async () => (await fetch(`http://${address}/v2/`)).ok);
  const helm = (...args) => mustRun(program('helm'), args, { env: { HOME: scratch.path }, cwd: scratch.path });
  return {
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
