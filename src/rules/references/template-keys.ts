import type { BuildFault, BuiltObject } from '../../model/build.js';
import { listAt, stringAt, valueAt } from '../../syntax/json.js';
import { keysAt, namesAt } from './fields.js';
import { adviceOn, isKnown } from './missing-parts.js';

const ACTION = /\{\{[^{}]*\}\}/g;
const QUOTED = /"(?:[^"\\]|\\.)*"|`[^`]*`/g;
const KEY = /(?<![\w)$.])\.([A-Za-z_]\w*)/g;
// These move the dot, or allow for a key that is absent.
const NOT_PLAIN = /\b(?:range|with|define|if|default)\b|\/\*/;

/** An ExternalSecret that lists all that it fetches, and whose template reads something else. */
export function unfetchedKeysOf(object: BuiltObject): BuildFault[] {
  const { value } = object;
  if (value.kind !== 'ExternalSecret' || listAt(value, 'spec', 'dataFrom').length > 0) return [];
  const fetched = namesAt(value, 'spec.data[].secretKey').map(({ name }) => name);
  if (fetched.length === 0 || !fetched.every(isKnown)) return [];
  if (valueAt(value, 'spec', 'target', 'template', 'engineVersion') === 'v1') return [];

  return keysAt(value, 'spec.target.template.data').flatMap(({ field }) => {
    const actions = stringAt(value, ...field)?.match(ACTION) ?? [];
    if (actions.some((action) => NOT_PLAIN.test(action))) return [];
    const read = actions.flatMap((action) => [...action.replace(QUOTED, '').matchAll(KEY)].map(([, key = '']) => key));
    return [...new Set(read)]
      .filter((key) => !fetched.includes(key))
      .map((key) => ({
        object,
        field,
        excerpt: `.${key}`,
        message: `spec.data fetches no key "${key}", so the template cannot be filled in; ${adviceOn(key, fetched)}`,
        evidence: key,
      }));
  });
}
