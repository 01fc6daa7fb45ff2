// Starts the real server and plays the API server: each manifest in this folder is mutated, then validated.
// Then it builds the small Flux repository in repository/, where kustomize is on PATH.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { findProgram } from '../src/builder/tools.js';
import { CLI, startFluxgate } from '../test/support/fluxgate.js';
import { ROOT } from '../test/support/programs.js';

const folder = join(ROOT, 'examples');
const server = await startFluxgate([], { certDir: join(ROOT, 'certs') });
console.log(`fluxgate is serving at ${server.url}, with the certificate in certs/`);

try {
  const stored = new Map<string, unknown>();
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.yaml'))) {
    for (const document of parseAllDocuments(readFileSync(join(folder, file), 'utf8'))) {
      const manifest = document.toJS();
      const title = `${manifest.kind} ${manifest.metadata.namespace}/${manifest.metadata.name}`;
      const old = stored.get(title);
      const { object, denial, warnings } = await server.admit(manifest, old);

      console.log(`\n${file}: ${old ? 'update' : 'create'} ${title}: ${denial ? 'REFUSED' : 'admitted'}`);
      for (const line of denial?.split('\n') ?? []) console.log(`  ${line}`);
      if (denial) continue;
      for (const warning of warnings) console.log(`  warning: ${warning}`);
      for (const [key, value] of Object.entries(object.metadata.annotations ?? {})) {
        if (manifest.metadata.annotations?.[key] !== value) console.log(`  stamped ${key}: ${value}`);
      }
      stored.set(title, object);
    }
  }
} finally {
  await server.stop();
}

const command = 'check --build --offline --root examples/repository examples/repository/clusters/production';
if (findProgram('kustomize')) {
  console.log(`\nEach file in examples/repository is valid. Built as Flux builds them, they are not:`);
  console.log(`\n$ fluxgate ${command}`);
  const { status } = spawnSync(process.execPath, [CLI, ...command.split(' ')], { cwd: ROOT, stdio: 'inherit' });
  // The example is there to be denied.
  if (status !== 1) throw new Error(`check --build exited with ${status}`);
} else {
  console.log('\nLeft out, since kustomize is not on PATH: building examples/repository as Flux would, with');
  console.log(`  fluxgate ${command}`);
}
