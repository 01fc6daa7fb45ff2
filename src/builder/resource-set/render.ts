import { holdsPlaceholder, PLACEHOLDER } from '../../model/build.js';
import { splitDocuments, tryYamlToJson } from '../../syntax/go-yaml/to-json.js';
import { nodesOf } from '../../syntax/json-tree.js';
import { isObject, type Json, type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { nearest } from '../../syntax/nearest.js';
import { Chart, fileWith } from '../charts/chart.js';
import type { Helm } from '../helm/program.js';
import type { HelmRefusal } from '../helm/result.js';
import { CannotCheck, type DoesNotBuild } from '../stop.js';
import { setFails } from './failure.js';
import { isText, spotOfLine, type Template } from './templates.js';
import { actionsIn, HELPERS, INPUTS_KEY, literalOf, missingKeyIn, translate } from './translate.js';

const UNKNOWN = 'its templates compute with a value that is unknown; pass its source in --with';
// An unknown value comes out of such an action as one.
const PASSES_ON = /^-?\s*[\w$.]+\s*(?:\|\s*(?:s?quote|toYaml|toJson|toString|lower|trim|slugify|n?indent \d+)\s*)*-?$/;
// In base64, so that Helm neither sorts nor judges what the templates print.
const MAIN = (inputs: string): string => `{{- $inputs := ${inputs} }}
kind: Texts
texts:
{{- range $name := .Values.names }}{{ range $inputs }}
- "{{ include $name (dict "${INPUTS_KEY}" .) | b64enc }}"
{{- end }}{{ end }}
`;

export interface Rendered {
  readonly value: JsonObject;
  readonly template: Template;
}

/** Runs each template on each set of inputs, in one run of Helm. Rejects with DoesNotBuild or CannotCheck. */
export async function render(
  templates: readonly Template[],
  inputs: readonly JsonObject[],
  helm: Helm,
): Promise<Rendered[]> {
  if (templates.length === 0 || inputs.length === 0) return [];
  const isPlain = templates.every(({ text }) => !text.includes('<<'));
  if (isPlain) return templates.flatMap((template) => objectsIn(template.text, template));

  const chart = chartOf(templates, inputs);
  if (computesWithUnknown(templates, inputs)) throw new CannotCheck('variable', UNKNOWN);
  const values = { names: templates.map((_, position) => `${position}`) };
  const anywhere = { name: 'set', namespace: 'default', kubeVersion: 'v1.34.0', types: undefined };
  const result = await helm.template({ ...anywhere, chart, values, schemas: undefined, integers: [] });
  if (result.type !== 'printed') throw failureOf(result, templates, inputs);

  const texts = splitDocuments(result.output).flatMap((document) => listAt(tryYamlToJson(document), 'texts'));
  return templates.flatMap((template, position) =>
    inputs.flatMap((_, input) => {
      const encoded = stringAt(texts, position * inputs.length + input);
      if (encoded === undefined) throw new CannotCheck('unsupported', 'what its templates print cannot be read');
      return objectsIn(Buffer.from(encoded, 'base64').toString(), template);
    }),
  );
}

function chartOf(templates: readonly Template[], inputs: readonly JsonObject[]): Chart {
  const texts = new Map([
    ['Chart.yaml', 'apiVersion: v2\nname: set\nversion: 1.0.0\n'],
    ['templates/main.yaml', MAIN(literalOf([...inputs]))],
    ['templates/_helpers.tpl', HELPERS(PLACEHOLDER)],
  ]);
  for (const [position, template] of templates.entries())
    texts.set(`templates/_${position}.tpl`, `{{define "${position}"}}${translate(template)}{{end}}`);
  return new Chart(new Map([...texts].map(([path, text]) => [path, fileWith(path, text, 'ResourceSet')])));
}

function unknownKeysIn(inputs: readonly JsonObject[]): Set<string> {
  const unknown = [...nodesOf([...inputs])].filter(({ value }) => typeof value === 'string' && holdsPlaceholder(value));
  return new Set(unknown.flatMap(({ path }) => path.findLast((step) => typeof step === 'string') ?? []));
}

function readsUnknown(text: string, keys: ReadonlySet<string>): boolean {
  return holdsPlaceholder(text) || text.split(/\W+/).some((word) => keys.has(word));
}

/** A condition or a sum over a placeholder would give a result that looks known. */
function computesWithUnknown(templates: readonly Template[], inputs: readonly JsonObject[]): boolean {
  const keys = unknownKeysIn(inputs);
  return templates.flatMap(actionsIn).some(({ text }) => readsUnknown(text, keys) && !PASSES_ON.test(text));
}

/** Throws DoesNotBuild or CannotCheck. */
function objectsIn(text: string, template: Template): Rendered[] {
  return splitDocuments(text).flatMap((document) => {
    const value = tryYamlToJson(document);
    if (value === null) return [];
    if (!isObject(value) && holdsPlaceholder(document)) throw new CannotCheck('variable', UNKNOWN);
    const isList = isText(template) && isObject(value) && Array.isArray(value.items);
    const items = isList ? listAt(value, 'items') : [value];
    return items.map((item) => ({ value: wholeObject(item, template), template }));
  });
}

function wholeObject(value: Json | undefined, template: Template): JsonObject {
  const lacked = [['kind'], ['apiVersion'], ['metadata', 'name']].find((field) => !stringAt(value, ...field));
  if (isObject(value) && !lacked) return value;
  const what = isObject(value) ? `an object without a string for ${lacked?.join('.')}` : 'a text that is no YAML map';
  const advice = 'check its indentation and its quotes';
  if (isText(template) && stringAt(value, 'kind'))
    throw new CannotCheck('unsupported', `a template prints ${what}, which flux-operator leaves out; ${advice}`);
  throw setFails(spotOfLine(template, 0), `this template prints ${what}; ${advice}`);
}

function failureOf(
  refusal: HelmRefusal,
  templates: readonly Template[],
  inputs: readonly JsonObject[],
): DoesNotBuild | CannotCheck {
  const paths = 'templates' in refusal ? refusal.templates : [];
  const path = paths.find((one) => /_\d+\.tpl$/.test(one));
  const template = templates[Number(/\d+/.exec(path ?? '0'))];
  if (!template || !('cause' in refusal)) return new CannotCheck('unsupported', 'helm cannot run its templates');
  if (!('place' in refusal) || !path)
    return setFails({ object: template.set, field: ['spec'] }, `a template fails: ${refusal.cause}`);

  const line = refusal.place.template === path ? refusal.place.line : 0;
  const key = missingKeyIn(refusal.expression);
  if (key === undefined) {
    const excerpt = /<<.*/.exec(template.text.split('\n')[line - 1] ?? '')?.[0];
    // An unknown value may be of any type.
    if (refusal.type === 'template-breaks' && readsUnknown(excerpt ?? '', unknownKeysIn(inputs)))
      return new CannotCheck('variable', UNKNOWN);
    // Helm quotes the translation, which the author would not know.
    const cause = refusal.cause.replace(`at ${refusal.expression}, `, '');
    return setFails(spotOfLine(template, line, excerpt), `this template fails: ${cause}`);
  }
  const written = new Set([...nodesOf([...inputs])].map(({ path }) => `${path.at(-1)}`));
  const meant = written.has(key) ? undefined : nearest(key, [...written]);
  const advice = meant ? `write "${meant}"` : 'give it to each, or read it with get and default';
  return setFails(spotOfLine(template, line, `.${key}`), `an input has no "${key}"; ${advice}`);
}
