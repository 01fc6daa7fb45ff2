import { createRequire } from 'node:module';
import type * as Bundled from './bundled.js';

let loaded: typeof Bundled | undefined;

// Most runs meet no expression, and the library is slow to load. Rules cannot await an import, so it is required.
function library(): typeof Bundled {
  loaded ??= createRequire(import.meta.url)('#cel') as typeof Bundled;
  return loaded;
}

export function cel(): typeof Bundled.cel {
  return library().cel;
}

export function celExtensions(): typeof Bundled.extensions {
  return library().extensions;
}
