import { isObject, type Json } from '../../syntax/json.js';
import { nearest } from '../../syntax/nearest.js';
import { CannotCheck } from '../stop.js';
import { setFails } from './failure.js';
import { spotOfLine, type Template } from './templates.js';

// A ResourceSet's templates are Go's, as a chart's are. They differ in their delimiters, in a few functions, and in
// that a missing key is an error. The translation keeps each line where it is.

/** The key under which a translated template finds its inputs. */
export const INPUTS_KEY = 'fluxgateInputs';

const words = (...lines: string[]): string[] => lines.join(' ').split(' ');

const SAME_IN_HELM = words(
  'if else end range with break continue nil true false',
  'and or not eq ne lt le gt ge len index slice call html js urlquery print printf println',
  // slim-sprig's.
  'hello duration durationRound toDate mustToDate unixEpoch trunc trim upper lower title substr repeat trimall trimAll',
  'trimSuffix trimPrefix contains hasPrefix hasSuffix quote squote cat indent nindent replace plural sha1sum sha256sum',
  'adler32sum toString atoi int64 int float64 seq toDecimal split splitList splitn toStrings until untilStep add1 add',
  'sub div mod mul biggest max min maxf minf ceil floor round join sortAlpha default empty coalesce all any compact',
  'mustCompact fromJson toJson toPrettyJson toRawJson mustFromJson mustToJson mustToPrettyJson mustToRawJson ternary',
  'typeOf typeIs typeIsLike kindOf kindIs deepEqual base dir clean ext isAbs osBase osClean osDir osExt osIsAbs b64enc',
  'b64dec b32enc b32dec tuple list dict get set unset hasKey pluck keys pick omit values append mustAppend prepend',
  'mustPrepend first mustFirst rest mustRest last mustLast initial mustInitial reverse mustReverse uniq mustUniq',
  'without mustWithout has mustHas mustSlice concat dig chunk mustChunk fail regexMatch mustRegexMatch regexFindAll',
  'mustRegexFindAll regexFind mustRegexFind regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral',
  'mustRegexReplaceAllLiteral regexSplit mustRegexSplit regexQuoteMeta urlParse urlJoin push mustPush',
);
const OTHER_IN_HELM = new Map([
  ['inputs', `$.${INPUTS_KEY}`],
  ['slugify', 'include "slugify"'],
  ['toYaml', 'include "toYaml"'],
  ['mustToYaml', 'include "toYaml"'],
]);
const NOT_FOLLOWED = words(
  // A named template would not see the inputs.
  'define template block',
  // These depend on the operator's clock, or on chance.
  'ago mustDateModify must_date_modify randInt',
  // Only older manuals have it.
  'bool',
);

/** What the translation calls. Outside ASCII, a slug takes a table of letters, so it is left unknown. */
export const HELPERS = (unknown: string): string => `
{{- define "toYaml" }}{{ toYaml . }}{{ "\\n" }}{{ end }}
{{- define "slugify" }}
  {{- $text := . | replace "&" "and" | replace "@" "at" | replace "'" "" | replace "\\"" "" | lower }}
  {{- $slug := regexReplaceAll "[^a-z0-9_]+" $text "-" | trimAll "-_" }}
  {{- if regexMatch "[^[:ascii:]]" $text }}${unknown}
  {{- else if le (len $slug) 63 }}{{ $slug }}
  {{- else }}{{ regexFind "^.{1,63}-" $slug | trimSuffix "-" | default (trunc 63 $slug) }}{{ end }}
{{- end }}`;

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60[^\x60]*\x60|/\*[^]*?\*/`;
const IN_ACTION = new RegExp(`${STRING}|>>|<<`, 'g');
// A string, a number, a field of a result, or a name with its fields.
const TOKEN = new RegExp(
  String.raw`${STRING}|\d[\w.]*|\)(?:\.\w+)+|(\$\w*|[A-Za-z_]\w*|(?=\.[A-Za-z_]))((?:\.\w+)*)`,
  'g',
);

/** The text between `<<` and `>>`. */
export interface Action {
  readonly text: string;
  /** Of its `<<`. */
  readonly offset: number;
}

/** Throws DoesNotBuild. */
export function actionsIn(template: Template): Action[] {
  const { text } = template;
  const actions: Action[] = [];
  for (let offset = text.indexOf('<<'); offset !== -1; offset = text.indexOf('<<', IN_ACTION.lastIndex)) {
    IN_ACTION.lastIndex = offset + 2;
    let token = IN_ACTION.exec(text);
    while (token && token[0] !== '>>' && token[0] !== '<<') token = IN_ACTION.exec(text);
    if (token?.[0] !== '>>') {
      const message = 'this << has no >>; close it, or write << "<<" >> for the characters themselves';
      throw setFails(spotOfLine(template, lineAt(text, offset), text.slice(offset).split('\n', 1)[0]), message);
    }
    actions.push({ text: text.slice(offset + 2, token.index), offset });
  }
  return actions;
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** The same template for Helm. Throws DoesNotBuild or CannotCheck. */
export function translate(template: Template): string {
  const literal = (text: string): string => text.replaceAll('{', '{{"{"}}');
  let translated = '';
  let end = 0;
  for (const action of actionsIn(template)) {
    const inner = action.text.replace(TOKEN, (token, name: string | undefined, fields: string) =>
      name === undefined ? token : withFields(nameInHelm(name, action, template), fields),
    );
    translated += `${literal(template.text.slice(end, action.offset))}{{${inner}}}`;
    end = action.offset + action.text.length + '<<>>'.length;
  }
  return translated + literal(template.text.slice(end));
}

function nameInHelm(name: string, action: Action, template: Template): string {
  if (name === '') return '.';
  if (name.startsWith('$') || SAME_IN_HELM.includes(name)) return name;
  const other = OTHER_IN_HELM.get(name);
  if (other) return other;
  if (NOT_FOLLOWED.includes(name))
    throw new CannotCheck('unsupported', `fluxgate does not run a template that uses "${name}"`);
  const meant = nearest(name, [...OTHER_IN_HELM.keys(), ...SAME_IN_HELM]);
  const advice = meant
    ? `write "${meant}"`
    : "it has inputs, toYaml, slugify, and slim-sprig's that read no clock or environment";
  const spot = spotOfLine(template, lineAt(template.text, action.offset), `<<${action.text}`);
  throw setFails(spot, `flux-operator has no function "${name}"; ${advice}`);
}

/** As an expression. In Helm's values every number would be a float, and the operator keeps a whole one whole. */
export function literalOf(value: Json | undefined): string {
  if (value === null || value === undefined) return 'nil';
  if (Array.isArray(value)) return `(list ${value.map(literalOf).join(' ')})`;
  if (isObject(value)) return `(dict ${Object.entries(value).flat().map(literalOf).join(' ')})`;
  return typeof value === 'bigint' || Number.isSafeInteger(value) ? `(int64 ${value})` : JSON.stringify(value);
}

/** `pluck` gives an empty list for a missing key, on which `index` fails. It takes no map of `split`, as `._0`. */
function withFields(start: string, fields: string): string {
  const keys = fields.split('.').slice(1);
  return keys.reduce(
    (map, key) => (/^_\d+$/.test(key) ? `(index ${map} "${key}")` : `(index (pluck "${key}" ${map}) 0)`),
    start,
  );
}

/** The key that a translated expression fails to find, if that is what it does. */
export function missingKeyIn(expression = ''): string | undefined {
  return /^index \(pluck "(\w+)"/.exec(expression)?.[1];
}
