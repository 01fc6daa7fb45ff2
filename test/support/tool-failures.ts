import { expect } from 'vitest';
import { readHelm } from '../../src/builder/helm/adapter/read.js';
import { readKustomize } from '../../src/builder/kustomize/adapter/read.js';
import { MachineFailed } from '../../src/builder/machine.js';

// Inputs that the real tools refuse, each with what its adapter must make of their words.

export const RECORDING = new URL('../cases/tool-failures.json', import.meta.url);

/** It stands in the inputs for a value that no result may quote. */
export const PRIVATE = 'hunter2';

const map = (name = 'web', data = `a: ${PRIVATE}`) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  ${data}\n`;
const saying = (type, words, more = {}) => ({ type, cause: expect.stringMatching(words), ...more });
const machine = (words) => ({ type: 'machine', cause: expect.stringMatching(words) });

const chart = (files, metadata = '') => ({
  'Chart.yaml': `apiVersion: v2\nname: web\nversion: 1.0.0\n${metadata}`,
  'templates/a.yaml': map(),
  ...files,
});
const printing = (text, values = '') => chart({ 'templates/a.yaml': `\n${text}`, 'values.yaml': values });
const withSchema = (schema, values) => chart({ 'values.schema.json': JSON.stringify(schema), 'values.yaml': values });
const property = (schema, value) => withSchema({ properties: { a: schema } }, `a: ${value}`);
const SUBCHART = { 'charts/db/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n' };
const inTemplate = { place: { template: 'web/templates/a.yaml', line: 2 } };
const unmet = (...complaints) => ({ type: 'schema-unmet', complaints });
const wrong = (cause, lacksQuotes = false) => ({ steps: ['a'], problem: { type: 'wrong-value', cause, lacksQuotes } });

/** By name: the files, the result, and how to run it where that differs. */
const HELM = {
  'a sound chart': [chart(), { type: 'printed', output: expect.stringContaining('kind: ConfigMap') }],
  'an unknown function': [printing('{{ nope }}'), saying('template-unparsable', '"nope" not defined', inTemplate)],
  required: [printing('{{ required "set a" .Values.a }}'), saying('template-refuses', '^set a$', inTemplate)],
  "fail, in the machine's words": [printing('{{ fail "open a: too many open files" }}'), { type: 'template-refuses' }],
  'a nil pointer': [
    printing('{{ .Values.a.b }}'),
    saying('template-breaks', 'nil pointer', { expression: '.Values.a.b' }),
  ],
  'a nil pointer in a helper': [
    chart({
      'templates/a.yaml': '{{ include "b" . }}',
      'templates/_b.tpl': '{{ define "b" }}\n{{ .Values.a.b }}{{ end }}',
    }),
    {
      type: 'template-breaks',
      place: { template: 'web/templates/_b.tpl', line: 2 },
      templates: ['web/templates/a.yaml', 'web/templates/_b.tpl'],
    },
  ],
  'a nil pointer under tpl': [
    printing('{{ tpl "{{ .Values.a.b }}" . }}'),
    saying('template-breaks', 'nil', inTemplate),
  ],
  'a range over a text': [
    printing('{{ range .Values.a }}{{ end }}', `a: ${PRIVATE}`),
    saying('template-breaks', "can't iterate over that value"),
  ],
  'output that is no YAML': [
    printing('a: b: c'),
    saying('template-prints-no-object', 'mapping values are not allowed'),
  ],
  'a wrong type': [property({ type: 'string' }, 1), unmet(wrong('got number, want string', true))],
  'a wrong pattern': [property({ pattern: '^x' }, PRIVATE), unmet(wrong("it does not match pattern '^x'"))],
  'unknown and missing keys': [
    withSchema({ additionalProperties: false, required: ['c'] }, 'b: 1\na: 1'),
    unmet({ problem: { type: 'missing-keys', keys: ['c'] } }, { problem: { type: 'unknown-keys', keys: ['a', 'b'] } }),
  ],
  'none of several forms': [
    property({ oneOf: [{ type: 'string' }, { type: 'object', required: ['b'] }] }, '{}'),
    unmet({ steps: ['a'], problem: { type: 'missing-keys', keys: ['b'] }, isOfOneChoice: true }),
  ],
  "a subchart's schema": [
    chart({ ...SUBCHART, 'charts/db/values.schema.json': '{"required": ["a"]}' }),
    unmet({ chart: 'db', steps: [] }),
  ],
  'a wrong schema': [
    property({ type: 'text' }, 1),
    { type: 'schema-invalid', chart: 'web', pointer: '/properties/a/type' },
  ],
  'a schema that is no JSON': [
    chart({ 'values.schema.json': '{' }),
    saying('schema-invalid', 'no JSON', { chart: 'web' }),
  ],
  'false for a subchart': [chart({ ...SUBCHART, 'values.yaml': 'db: false' }), { type: 'subchart-values-no-map' }],
  'values that are no YAML': [
    chart({ 'values.yaml': 'a: 1\nb: c: d' }),
    { type: 'chart-unloadable', file: 'values.yaml', line: 2 },
  ],
  'a subchart without a version': [
    chart({ 'charts/db/Chart.yaml': 'apiVersion: v2\nname: db' }),
    saying('chart-unloadable', 'version is required', { file: 'charts/db/Chart.yaml' }),
  ],
  'a double star to ignore': [chart({ '.helmignore': '**/a' }), { type: 'chart-unloadable', file: '.helmignore' }],
  'a long release name': [chart(), { type: 'release-name' }, { name: 'a'.repeat(60) }],
  'a library chart': [chart({}, 'type: library'), saying('refused', 'library charts are not installable')],
  'a cluster that hangs up': [chart(), machine('cannot reach the stand-in'), { withCluster: true }],
  'a kill': [
    printing('{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}'),
    machine('status 137'),
    { isKilled: true },
  ],
};

const building = (config, files = {}) => ({
  'kustomization.yaml': JSON.stringify({ resources: ['a.yaml'], ...config }),
  'a.yaml': map(),
  ...files,
});
const manifest = (content) => building({}, { 'a.yaml': content });
const patched = (operation) =>
  building({ patches: [{ target: { kind: 'ConfigMap' }, patch: JSON.stringify([operation]) }] });
const plugin = (apiVersion, kind) =>
  building({ transformers: [JSON.stringify({ apiVersion, kind, metadata: { name: 'p' } })] });
const replacing = (source) =>
  building({ replacements: [{ source, targets: [{ select: {}, fieldPaths: ['data.b'] }] }] });
const inManifest = { entry: 'a.yaml' };

const KUSTOMIZE = {
  'a sound folder': [building(), { type: 'printed', output: expect.stringContaining('kind: ConfigMap') }],
  'no YAML': [manifest(map('web', `a: ${PRIVATE}: c`)), saying('malformed-yaml', 'mapping values', inManifest)],
  'Latin-1': [manifest(Buffer.from(map('web', 'a: Ren\xe9'), 'latin1')), saying('malformed-yaml', 'UTF-8', inManifest)],
  'an escaped control character': [manifest(map('web', `a: "${PRIVATE}\\x9b"`)), saying('malformed-yaml', 'control')],
  'an alias without an anchor': [manifest(map('web', `a: *${PRIVATE}`)), saying('malformed-yaml', 'no anchor')],
  'a repeated key': [manifest(map('web', `a: ${PRIVATE}\n  a: b`)), { type: 'repeated-key' }],
  'a number as a key': [manifest(map('web', `1: ${PRIVATE}`)), { type: 'key-no-text' }],
  'no name': [manifest(`kind: Secret\nstringData: {a: ${PRIVATE}}`), { type: 'unnamed-object', ...inManifest }],
  'an object twice': [
    building({ resources: ['a.yaml', 'b.yaml'] }, { 'b.yaml': map() }),
    saying('duplicate-object', '^ConfigMap web ', { entry: 'b.yaml' }),
  ],
  'a fault two bases down': [
    building(
      { resources: ['one'] },
      {
        'one/kustomization.yaml': 'resources: [two]',
        'one/two/kustomization.yaml': 'resources: [b.yaml]',
        'one/two/b.yaml': 'a: b: c',
      },
    ),
    { type: 'malformed-yaml', folders: ['one', 'one/two'], entry: 'b.yaml' },
  ],
  'a patch for nothing': [
    building({ patches: [{ patch: map('gone') }] }),
    saying('patch-without-object', 'ConfigMap gone'),
  ],
  'a patch below a missing path': [
    patched({ op: 'add', path: '/a/b', value: PRIVATE }),
    saying('explained', 'cannot add /a/b'),
  ],
  'a failed test': [patched({ op: 'test', path: '/data/a', value: 'b' }), saying('explained', 'test of /data/a')],
  'a JSON patch without a target': [
    building({ patches: [{ patch: `[{"op": "add", "path": "/a", "value": "${PRIVATE}"}]` }] }),
    saying('explained', 'needs a target'),
  ],
  'a malformed literal': [
    building({ secretGenerator: [{ name: 's', literals: [PRIVATE] }] }),
    saying('explained', 'KEY=VALUE'),
  ],
  'a merge into nothing': [
    building({ secretGenerator: [{ name: 's', behavior: 'merge', literals: [`a=${PRIVATE}`] }] }),
    saying('explained', 'no base has a Secret s'),
  ],
  'a replacement from nothing': [replacing({ kind: 'Secret' }), saying('explained', 'selects no object')],
  'a replacement into nothing': [replacing({ kind: 'ConfigMap' }), saying('explained', 'has no data.b')],
  'a plugin of its own': [plugin('example.com/v1', 'Own'), saying('explained', 'only kustomize.s built-in')],
  'an unknown built-in plugin': [plugin('builtin', 'Later'), saying('explained', 'no built-in plugin Later')],
  'an unknown field': [building({ resorces: [] }), { type: 'unknown-field', key: 'resorces' }],
  'a number for a text': [building({ images: [{ name: 'a', newTag: 1 }] }), { type: 'wrong-field', key: 'newTag' }],
  'a Component as a resource': [
    building({ resources: ['one'] }, { 'one/kustomization.yaml': 'kind: Component\nresources: []' }),
    { type: 'folder-in-wrong-list', listed: 'one', list: 'resources' },
  ],
  'a refusal that no pattern knows': [
    building({ buildMetadata: [PRIVATE], sortOptions: { order: 'fifo', legacySortOptions: {} } }),
    saying('refused', '^kustomize cannot build this: .*\\w'),
  ],
  'a full disk': [building(), machine('no space left on device'), { isFull: true }],
};

export const FAILURES = Object.entries({ helm: HELM, kustomize: KUSTOMIZE }).flatMap(([tool, cases]) =>
  Object.entries(cases).map(([name, [files, result, how = {}]]) => ({
    id: `${tool}: ${name}`,
    tool,
    files,
    result,
    how,
  })),
);

/** The adapter's result, with the machine's failure as one more type. */
export function adapted({ tool, files }, ended) {
  try {
    return tool === 'helm' ? readHelm(ended) : readKustomize(ended, () => Object.values(files).map(String));
  } catch (error) {
    if (!(error instanceof MachineFailed)) throw error;
    return { type: 'machine', cause: error.message };
  }
}
