import { type BuiltRelease, layerOf, placeOfValue, type ValuesLayer } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import { yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type JsonNode, nodesOf } from '../../syntax/json-tree.js';
import { formatField, type Json, valueAt } from '../../syntax/json.js';
import { withLargeIntegers } from '../../syntax/large-integers.js';
import { literally } from '../../syntax/text.js';

// Keys whose value is a name, even when it looks like a number.
const NAMING_KEY = /(?:^|_)(?:tag|version|sha|commit|revision|id|password)$|(?:Tag|Version|Sha|Commit|Id|ID|Password)$/;
const SWITCH_KEY = /^(?:enabled|create)$/;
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
          const effect = effectOn(release, node, layer);
          if (!effect || layerOf(release.values, node.path) !== layer) continue;
          yield { ...placeOfValue(release, node.path), message: `${formatField(node.path)} ${effect}` };
        }
      }
    }
  },
};

function effectOn(release: BuiltRelease, { path, value }: JsonNode, layer: ValuesLayer): string | undefined {
  if (typeof value === 'object') return undefined;
  const key = String(path.at(-1));
  const usual = valueAt(release.chart?.defaults, ...path);
  if (typeof value === 'string') {
    // A template that only prints the value gives the same for "false" as for false.
    const isSwitchedOff = value === 'false' && SWITCH_KEY.test(key);
    const isMeantAsFalse = typeof usual === 'boolean' && (isSwitchedOff || /^(?:no|off)$/i.test(value));
    return isMeantAsFalse ? 'reaches the chart as a text, which a template takes for true; write false' : undefined;
  }
  // Only a `targetPath` gives one. Helm stores it rounded, so Flux never finds the values that it has deployed.
  if (typeof value === 'bigint' && BigInt(Number(value)) !== value)
    return 'is a number above 2^53, for which Flux upgrades the release without end; quote it';
  if (typeof value === 'number' && isPrintedWithExponent(value, release)) {
    return 'is a large number, which this chart prints with an exponent; quote it';
  }

  const isText = NAMING_KEY.test(key) || (typeof usual === 'string' && !QUANTITY_KEY.test(key));
  const written = isText ? writtenForms(key, value, layer.texts()) : [];
  if (written.length === 0 || written.some((form) => form.toLowerCase() === String(value))) return undefined;
  if (typeof value === 'boolean') return 'is read as a boolean; quote it';
  if (!written.some((form) => /^0[0-7]+$/.test(form))) {
    return 'is read as a number, which the chart gets with other digits; quote it';
  }
  return /mode|mask/i.test(key) ? undefined : 'starts with a zero, so YAML reads an octal number; quote it';
}

function isPrintedWithExponent(value: number, { objects }: BuiltRelease): boolean {
  if (Math.abs(value) < LEAST_WITH_EXPONENT) return false;
  const printed = value.toExponential().replace(/e\+(\d)$/, 'e+0$1');
  return objects.some((object) => JSON.stringify(object.value).includes(printed));
}

/** The plain scalars after this key that YAML reads as this value. kustomize has printed the value anew by now. */
function writtenForms(key: string, value: Json, texts: readonly string[]): string[] {
  const pattern = new RegExp(`(?<![\\w.-])${literally(key)}["']?:[ \\t]+(?:&\\S+ +)?([-+.]?\\w[\\w.+-]*)`, 'g');
  const forms = texts.flatMap((text) => [...text.matchAll(pattern)].map(([, form = '']) => form));
  return forms.filter((form) => withLargeIntegers(yamlToJson(form), Number) === value);
}
