// Starts the real server and plays the API server: each manifest in this folder is mutated, then validated.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { startFluxgate } from '../test/support/fluxgate.js';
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
