import { withoutStrings, type SyntaxFault } from './syntax.js';

// Kubernetes' CEL that is missing here, and what to write in its place.

const OPTIONAL = 'write has(a.b) ? a.b : DEFAULT, with one has() for each step that may be missing';

const SYNTAX: readonly (readonly [RegExp, string])[] = [
  [/\.\s*\?/, `".?" is not supported; ${OPTIONAL}`],
  [/\[\s*\?/, `"[?" is not supported; write 'key' in a ? a['key'] : DEFAULT`],
  [/[{,]\s*\?/, 'an optional entry is not supported; write CONDITION ? WITH_IT : WITHOUT_IT'],
  [/\.\s*`/, "a name in backticks is not supported; write a['name']"],
];

/** For a text that does not parse: the first syntax in it that only Kubernetes knows. */
export function unsupportedSyntaxIn(text: string): SyntaxFault | undefined {
  const code = withoutStrings(text);
  return SYNTAX.map(([syntax, message]) => ({ offset: code.search(syntax), message }))
    .filter(({ offset }) => offset >= 0)
    .sort((one, other) => one.offset - other.offset)[0];
}

const FUNCTIONS: readonly (readonly [RegExp, string])[] = [
  [/^(?:optional\.\w+|orValue|or|hasValue|value|optMap|optFlatMap)$/, OPTIONAL],
  [
    /^(?:url|isURL|getScheme|getHost|getHostname|getPort|getEscapedPath|getQuery)$/,
    "write a.startsWith('https://host/'), or use matches()",
  ],
  [/^(?:quantity|isQuantity|asInteger|isInteger|asApproximateFloat)$/, "write a.matches('^[0-9]+Mi$') and int()"],
  [/^(?:semver|isSemver|major|minor|patch)$/, "write a.matches('^[0-9]+[.][0-9]+[.][0-9]+$') and int(a.split('.')[0])"],
  [/^(?:isGreaterThan|isLessThan|compareTo)$/, 'compare numbers with < and >'],
  [/^(?:ip|isIP|cidr|isCIDR|containsIP|containsCIDR|ip\.\w+|format\.\w+|validate)$/, 'use matches()'],
  [/^(?:transformList|transformMap|transformMapEntry)$/, 'write a.map(key, ...) and read a[key]'],
  [/^(?:first|last)$/, 'write a[0] or a[size(a) - 1]'],
  [/^distinct$/, 'write a.all(x, a.exists_one(y, x == y)) to demand that items differ'],
  [/^(?:sort|sortBy|reverse|slice|flatten|lists\.range)$/, 'use all(), exists(), filter(), map(), min() or max()'],
  [/^cel\.bind$/, 'write [VALUE].all(name, ...)'],
];

export function adviceOnFunction(name: string): string | undefined {
  return FUNCTIONS.find(([names]) => names.test(name))?.[1];
}

const VARIABLES = new Map([
  ['variables', "write the variable's expression in its place"],
  ['params', 'write the value into the expression'],
  ['namespaceObject', "test the namespace's name, request.namespace"],
  ['authorizer', 'test request.userInfo.username or request.userInfo.groups'],
]);

export function adviceOnVariable(name: string): string | undefined {
  return VARIABLES.get(name);
}
