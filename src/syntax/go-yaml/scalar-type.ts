import type { Dialect } from './cursor.js';
import type { Scalar, YamlNode } from './nodes.js';

/** `infinite` stands for `.inf` and `.nan`, which JSON cannot hold. */
export type ScalarType = 'null' | 'bool' | 'int' | 'float' | 'infinite' | 'string';

const NULL = /^(?:|~|null|Null|NULL)$/;
const BOOL = /^(?:true|True|TRUE|false|False|FALSE)$/;
const YAML_1_1_BOOL = /^(?:y|Y|yes|Yes|YES|on|On|ON|n|N|no|No|NO|off|Off|OFF)$/;
const INFINITE = /^(?:[+-]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const INT = /^[+-]?(?:\d+|0[xX][\da-fA-F]+|0[oO][+-]?[0-7]+|0[bB][+-]?[01]+)$/;
const WITH_BASE = /^([+-]?)(0[xXoObB][\da-fA-F]+)$/;
const FLOAT = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][+-]?\d+)?$/;

/** Spares nearly all keys and paths the expressions above. */
function isSurelyString(text: string): boolean {
  const first = text.charAt(0);
  if (first >= 'A' && first <= 'z') return text.length > 'false'.length || !'nNtTfFyYoO'.includes(first);
  return first === '/';
}

/** What the text means when it stands without quotes. */
export function plainType(text: string, dialect: Dialect): ScalarType {
  if (isSurelyString(text)) return 'string';
  if (NULL.test(text)) return 'null';
  if (BOOL.test(text) || (dialect === 'go-yaml-v2' && YAML_1_1_BOOL.test(text))) return 'bool';
  if (INFINITE.test(text)) return 'infinite';
  const digits = text.replaceAll('_', '');
  if (INT.test(digits)) return isTooLarge(digits) ? 'string' : 'int';
  return FLOAT.test(digits) && !isTooLarge(digits) ? 'float' : 'string';
}

/** What no number of Go's can hold stays text, as the commit 123e4567 does. Only a decimal falls back on a float. */
function isTooLarge(digits: string): boolean {
  const [, sign, magnitude] = WITH_BASE.exec(digits) ?? [];
  if (magnitude === undefined) return Math.abs(Number(digits)) === Infinity;
  if (sign === '') return BigInt(magnitude) >= 2n ** 64n;
  return BigInt(magnitude) > (sign === '-' ? 2n ** 63n : 2n ** 63n - 1n);
}

const TYPES_OF_TAG = new Map<string | undefined, readonly ScalarType[]>([
  ['!!bool', ['bool']],
  ['!!int', ['int']],
  ['!!float', ['int', 'float', 'infinite']],
]);

export function scalarType(node: Scalar, dialect: Dialect): ScalarType {
  const resolves = node.tag === undefined ? node.style === 'plain' : TYPES_OF_TAG.has(node.tag);
  return resolves ? plainType(node.value, dialect) : 'string';
}

/** As in `!!int abc`. */
export function contradictsTag(node: Scalar): boolean {
  return node.tag !== undefined && TYPES_OF_TAG.get(node.tag)?.includes(plainType(node.value, 'go-yaml-v2')) === false;
}

export function isInfinite(node: Scalar): boolean {
  return node.value.length <= '-.inf'.length && scalarType(node, 'go-yaml-v2') === 'infinite';
}

export function isNull(node: YamlNode): boolean {
  return (
    node.type === 'scalar' &&
    node.style === 'plain' &&
    node.tag === undefined &&
    node.value.length <= 'null'.length &&
    NULL.test(node.value)
  );
}

/** Null, `[]` or `{}`. */
export function isNullOrEmpty(node: YamlNode): boolean {
  if (node.type === 'scalar') return isNull(node);
  return (node.type === 'list' ? node.items : node.pairs).length === 0;
}
