import { createRequire } from 'node:module';
import type * as Cel from '@bufbuild/cel';
import type * as Extensions from '@bufbuild/cel/ext';

// Most runs meet no expression, and the library is slow to load. Rules cannot await an import, so it is required.
const require = createRequire(import.meta.url);
let loaded: typeof Cel | undefined;

export function cel(): typeof Cel {
  loaded ??= require('@bufbuild/cel') as typeof Cel;
  return loaded;
}

export function celExtensions(): typeof Extensions {
  return require('@bufbuild/cel/ext') as typeof Extensions;
}
