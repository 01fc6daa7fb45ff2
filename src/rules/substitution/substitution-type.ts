import { kindOf, splitApiVersion } from '../../flux/kinds.js';
import { asObject } from '../../flux/views/common.js';
import type { BuildRule } from '../../model/rule.js';
import { type FieldPath, type Json, type JsonObject, valueAt } from '../../syntax/json.js';
import { isBuiltInGroup } from '../patches/built-in-kinds.js';
import { shown } from './uses.js';

const REMEDY = `quotes around it do not survive the build, so put them into the variable's value, as in '"1"'`;

const IN_CONTAINER = /\/(?:initC|c)ontainers\/\d+\/(?:env\/\d+\/value|(?:args|command)\/\d+|image)$/;
const IN_POD_TEMPLATE = /\/template\/(?:metadata\/(?:labels|annotations)|spec\/nodeSelector)\/[^/]+$/;

export const substitutionType: BuildRule = {
  id: 'substitution-type',
  summary: 'A variable turns a string into a number, a boolean or a map',
  severity: 'deny',
  needs: 'build',
  explainsGap: true,
  supersedes: ['value-not-string', 'field-invalid', 'metadata-invalid'],
  *check({ objects }) {
    for (const object of objects) {
      for (const { field, written, altered, isCertain } of object.substitution?.retyped ?? []) {
        const dropped = valueAt({ metadata: object.dropped }, ...field);
        const result = dropped ?? valueAt(object.value, ...field) ?? null;
        const place = { object, field, excerpt: written };
        const variable = shown(object, written);
        // The API server takes a null for an absent value, and Flux makes a label's an empty string.
        if (result === null || (dropped === undefined && typeof result === 'string')) continue;
        if (dropped !== undefined) {
          const message = `${variable} becomes ${typeOf(result)}, so Flux drops all of the object's ${field[1]}; ${REMEDY}`;
          yield { ...place, message, doubtful: true };
        } else if (needsString(object.value, field)) {
          const message = `${variable} becomes ${typeOf(result)} where a string is needed; ${REMEDY}`;
          yield { ...place, message, doubtful: !isCertain };
        } else if (altered && isVersionOrId(altered.from)) {
          const message = `${variable} is ${altered.from}, which is read as the number ${altered.to}; ${REMEDY}`;
          yield { ...place, message, doubtful: true };
        }
      }
    }
  },
};

function needsString(object: JsonObject, field: FieldPath): boolean {
  const { apiVersion = '', kind } = asObject(object);
  const path = field.map((step) => `/${String(step).replaceAll('/', '~')}`).join('');
  if (/^\/metadata\/(?:name|namespace|annotations\/[^/]+)$/.test(path)) return true;
  if (kindOf(object) === 'Kustomization') return /^\/spec\/postBuild\/substitute\/[^/]+$/.test(path);
  if (!isBuiltInGroup(splitApiVersion(apiVersion).group)) return false;
  if (kind === 'ConfigMap' || kind === 'Secret') return /^\/(?:data|stringData)\/[^/]+$/.test(path);
  return IN_CONTAINER.test(path) || IN_POD_TEMPLATE.test(path);
}

/** `1.10` and `012345678901` lose digits as numbers. `0.50` and the file mode `0644` are meant as numbers. */
function isVersionOrId(text: string): boolean {
  return /^[1-9]\d*\.\d+0$|^0\d{4,}$|^\d{3,}e\d+$/.test(text);
}

function typeOf(value: Json): string {
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'a map' : `a ${typeof value}`;
}
