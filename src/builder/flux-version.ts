import { labelOf } from '../flux/metadata.js';
import type { JsonObject } from '../syntax/json.js';
import { instanceOf } from './entries.js';

/** As `2.8`, from bootstrap's components or from a FluxInstance that names a minor version. */
export function fluxVersionIn(objects: Iterable<JsonObject>): string | undefined {
  for (const value of objects) {
    const isComponent = labelOf(value, 'app.kubernetes.io/part-of') === 'flux';
    const version = isComponent ? labelOf(value, 'app.kubernetes.io/version') : instanceOf(value)?.distribution.version;
    const minor = /^[v~]?(2\.\d+)(?:\.[\dx*]+)?$/.exec(version ?? '')?.[1];
    if (minor) return minor;
  }
  return undefined;
}
