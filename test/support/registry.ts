import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { freePort, mustRun, scratchDir, startProcess } from './processes.js';
import { program } from './programs.js';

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
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(root, name)), { recursive: true });
        writeFileSync(join(root, name), typeof content === 'string' ? content : stringify(content));
      }
      await helm('package', join(root, 'app'), '--destination', root);
      await helm('push', '--plain-http', join(root, `app-${version}.tgz`), `oci://${address}/${folder}`);
    },
    async stop() {
      await registry.stop();
      scratch.remove();
    },
  };
}
