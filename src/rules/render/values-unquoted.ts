import { type BuiltRelease, layerOf, placeOfValue } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import { yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type JsonNode, nodesOf } from '../../syntax/json-tree.js';
import { formatField, valueAt } from '../../syntax/json.js';

// Keys whose value is a name, even when it looks like a number.
const NAMING_KEY = /(?:^|_)(?:tag|version|sha|commit|revision|id|password)$|(?:Tag|Version|Sha|Commit|Id|ID|Password)$/;
// A quantity means the same in any form.
const QUANTITY_KEY = /^(?:cpu|memory)$/;
// Helm reads every number as a float, and Go prints one of this size with an exponent.
const LEAST_WITH_EXPONENT = 1e6;

export const valuesUnquoted: BuildRule = {
  id: 'values-unquoted',
  summary: 'A value without quotes that YAML or Helm changes, such as the tag 1.20',
  severity: 'warn',
  needs: 'build',
  *check({ releases }) {
    for (const release of releases) {
      for (const layer of release.values.layers) {
        for (const node of nodesOf(layer.values)) {
          if (typeof node.value !== 'number' || layerOf(release.values, node.path) !== layer) continue;
          const effect = effectOn(release, node, node.value, layer.texts);
          if (effect)
            yield { ...placeOfValue(release, node.path), message: `${formatField(node.path)} ${effect}; quote it` };
        }
      }
    }
  },
};

function effectOn(
  release: BuiltRelease,
  { path }: JsonNode,
  value: number,
  texts: () => readonly string[],
): string | undefined {
  const key = String(path.at(-1));
  const isLarge = Math.abs(value) >= LEAST_WITH_EXPONENT;
  const withExponent = value.toExponential().replace(/e\+(\d)$/, 'e+0$1');
  if (isLarge && release.objects.some((object) => JSON.stringify(object.value).includes(withExponent))) {
    return 'is a large number, which this chart prints with an exponent';
  }

  const isText =
    NAMING_KEY.test(key) || (typeof valueAt(release.chart?.defaults, ...path) === 'string' && !QUANTITY_KEY.test(key));
  const written = isText ? writtenForms(key, value, texts()) : [];
  if (written.length === 0 || written.includes(String(value))) return undefined;
  if (written.some((form) => /^0[0-7]+$/.test(form)))
    return /mode|mask/i.test(key) ? undefined : 'starts with a zero, so YAML reads an octal number';
  return 'is read as a number, which the chart gets with other digits';
}

/** The plain scalars after this key that YAML reads as this number. kustomize has printed the number anew by now. */
function writtenForms(key: string, value: number, texts: readonly string[]): string[] {
  const pattern = new RegExp(
    `(?<![\\w.-])${key.replace(/\W/g, '\\$&')}["']?:[ \\t]+(?:&\\S+ +)?([-+.]?\\d[\\w.+-]*)`,
    'g',
  );
  const forms = texts.flatMap((text) => [...text.matchAll(pattern)].map(([, form = '']) => form));
  return forms.filter((form) => yamlToJson(form) === value);
}
