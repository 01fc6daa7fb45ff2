import fc from 'fast-check';
import { stringify } from 'yaml';
import { helmRelease, noteRenderers } from './objects.js';

// Writes that no client makes, most of which the API server still takes. Each is a function from the stored object
// to a request, and each would change the post-renderers, so that the proxy has a stamp to add.

const APPLY = 'application/apply-patch+yaml';
const MERGE = 'application/merge-patch+json';
const JSON_PATCH = 'application/json-patch+json';
const SLOT = 'SLOT';

export const STORED = helmRelease(undefined, 'odd', { postRenderers: noteRenderers('old'), values: { a: 1 } });

const nested = (depth, open = '[', close = ']') => `${open.repeat(depth)}1${close.repeat(depth)}`;

const DEEP = [nested(600), nested(600, '{"a":', '}'), nested(5000), nested(10_001)];
const BREAKS = ['"a\x85b"', '"a \u2028 b"'];
const JSON_VALUES = [
  ...['null', 'true', '""', '[]', '{}', '[null]', '{"":null}', '"text"', '{"a":"b"}'],
  ...['0', '-0', '-0.0', '1.0', '1e3', '1E+400', '9007199254740993', '99999999999999999999', '01', '1.', '-', 'NaN'],
  ...['"\\ud800"', '"\\u0000"', '"\\ud83d\\ude00"', '"\u2028\x7f\x85\ufeff"', '"\\/"', '"$&$1"', '"a\tb"', '"\\\\"'],
  ...['{"a":1,"a":2}', '{"a":{"b":1},"a":{"c":2}}', '{"__proto__":{"a":"b"}}', '{"toString":"a","constructor":"b"}'],
  ...['"a\ufeffb"', '"é😀"', '{1: "a"}', '[1e3,0755,-.5]'],
  ...['{"<<":{"a":1}}', '{"2":"a","1":"b"}', `{"${'k'.repeat(1100)}":"a"}`],
  ...DEEP,
  ...BREAKS,
  ...[JSON.stringify('\\"'.repeat(200_000))],
];
const YAML_VALUES = [
  ...['', '~', 'yes', 'Off', '0755', '0o17', '0x1F', '1_000', '1:30', '.inf', '.5', '+1', '2020-01-01', '=', '<<'],
  ...[
    '!!str 1',
    '!!int "1"',
    '!!float 1',
    '!!binary aGk=',
    '!!null ""',
    '!!bool "yes"',
    '!custom a',
    '! 1',
    '!!set {a}',
  ],
  ...['&x [*x]', '*none', '[&x {a: 1}, *x, {<<: *x}]', '{<<: [{a: 1}, {a: 2}]}', '{a: 1, <<: {a: 2}}', '{<<: 1}'],
  ...[
    '{1: a}',
    '{yes: a}',
    '{~: a}',
    '{1.0: a}',
    '{[a]: b}',
    '{? a}',
    '{a:1}',
    '[a: b]',
    "'it''s'",
    '"\\x41\\N\\_\\e"',
  ],
  ...['"it\\\'s"', 'a # comment', '"a"# comment', '|+\n          a\n', '>-\n          a\n\n          b', 'a\u2028b'],
];
/** The proxy reads these in another way than the API server, or not at all, and says so. */
const UNREAD_YAML = ['!!binary aGk=', '! 1', '{a: 1, <<: {a: 2}}', 'a\u2028b', ...BREAKS, ...DEEP];
const PLACES = [
  ['spec', 'values', 'odd'],
  ['spec', 'values'],
  ['spec', 'unknown'],
  ['spec', 'postRenderers'],
  ['spec', 'postRenderers', 0],
  ['spec', 'suspend'],
  ['spec'],
  ['metadata', 'annotations'],
  ['metadata', 'annotations', 'odd'],
  ['metadata', 'annotations', 'fluxgate.dev/post-renderers-digest'],
  ['metadata', 'labels'],
  ['metadata', 'resourceVersion'],
  ['metadata', 'uid'],
  ['metadata', 'managedFields'],
  ['metadata'],
  ['status'],
  ['Metadata'],
  ['kind'],
];

const insert = (bytes) => (text) => {
  const at = text.indexOf('/data/note');
  return Buffer.concat([Buffer.from(text.slice(0, at)), Buffer.from(bytes), Buffer.from(text.slice(at))]);
};
const WRAPPINGS = {
  plain: (text) => text,
  'byte order mark': (text) => `\ufeff${text}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'Windows line ends': (text) => text.replaceAll('\n', '\r\n'),
  'white space': (text) => `\n \n${text}\n\t\n`,
  twice: (text) => `${text}\n${text}`,
  'second document': (text) => `${text}\n---\nkind: Other\n`,
  'broken second document': (text) => `${text}\n---\n{ "\n`,
  'empty first document': (text) => `---\n---\n${text}`,
  directive: (text) => `%YAML 1.1\n---\n${text}\n...\n`,
  comment: (text) => `# note\n${text}`,
  'trailing text': (text) => `${text} x`,
  'trailing NUL': (text) => `${text}\0`,
  'in a list': (text) => `[${text}]`,
  'cut off': (text) => text.slice(0, -2),
  'not UTF-8': insert([0xe9, 0xff]),
  'half a character': insert([0xe2, 0x82]),
  ...Object.fromEntries(['', 'null', '{}', '[]', '[null]', '[{}]', '1'].map((body) => [`only "${body}"`, () => body])),
};
const QUERIES = [
  ...[
    'fieldValidation=Strict',
    'fieldValidation=Ignore',
    'dryRun=All',
    'dryRun=',
    'dryRun=Some',
    'dryRun=All&dryRun=All',
  ],
  ...['force=true', 'force=false', 'pretty=true', 'timeout=x', 'a=%zz', 'a;dryRun=All', 'dryRun=All;a', 'dryRun=%zz'],
];
const ACCEPTS = ['application/yaml', 'application/json;as=Table;g=meta.k8s.io;v=v1'];

const FORMS = {
  create: { method: 'POST', type: 'application/json', isNew: true },
  'create without a type': { method: 'POST', type: '', isNew: true },
  'create as YAML': { method: 'POST', type: 'application/yaml', isNew: true, isYaml: true },
  'create as JSON called YAML': { method: 'POST', type: 'application/yaml', isNew: true },
  replace: { method: 'PUT', type: 'application/json; charset=utf-8' },
  'replace as YAML': { method: 'PUT', type: 'application/yaml', isYaml: true },
  'merge patch': { method: 'PATCH', type: MERGE },
  'JSON patch': { method: 'PATCH', type: JSON_PATCH },
  apply: { method: 'PATCH', type: APPLY },
  'apply as YAML': { method: 'PATCH', type: APPLY, isYaml: true },
  'first apply': { method: 'PATCH', type: APPLY, isNew: true },
};

const ORDINARY = { place: PLACES[0], value: '1', wrapping: 'plain', query: '', accept: 'application/json' };
const valuesFor = (form) => (FORMS[form].type.includes('yaml') ? [...JSON_VALUES, ...YAML_VALUES] : JSON_VALUES);

/** Each oddity alone, in each form. */
export const singleOddities = Object.keys(FORMS).flatMap((form) =>
  [
    ...valuesFor(form).map((value) => ({ value })),
    ...PLACES.flatMap((place) => ['null', '""', '{}'].map((value) => ({ place, value }))),
    ...Object.keys(WRAPPINGS).map((wrapping) => ({ wrapping })),
    ...QUERIES.map((query) => ({ query })),
    ...[...ACCEPTS, 'text/html'].map((accept) => ({ accept })),
  ].map((oddity) => ({ form, ...ORDINARY, ...oddity })),
);

const sometimes = (key, choices) =>
  fc.oneof({ arbitrary: fc.constant(ORDINARY[key]), weight: 2 }, { arbitrary: fc.constantFrom(...choices), weight: 1 });

export const mixedOddities = fc.constantFrom(...Object.keys(FORMS)).chain((form) =>
  fc.record({
    form: fc.constant(form),
    place: sometimes('place', PLACES),
    value: fc.constantFrom(...valuesFor(form)),
    wrapping: sometimes('wrapping', Object.keys(WRAPPINGS)),
    query: sometimes('query', QUERIES),
    accept: sometimes('accept', ACCEPTS),
  }),
);

export const mayBeRefused = ({ form, value }) => FORMS[form].type.includes('yaml') && UNREAD_YAML.includes(value);
export const needsObject = ({ form }) => !FORMS[form].isNew;

export function requestFor({ form, place, value, wrapping, query, accept }, name, stored) {
  const { method, type, isYaml } = FORMS[form];
  const resourceVersion = method === 'PUT' ? stored.metadata.resourceVersion : undefined;
  const spec = { ...STORED.spec, postRenderers: noteRenderers('new'), values: {} };
  const object = { ...STORED, metadata: { name, resourceVersion, annotations: {} }, spec };
  place.slice(0, -1).reduce((parent, step) => parent[step], object)[place.at(-1)] = SLOT;

  const operations = [
    { op: 'add', path: '/metadata/annotations', value: {} },
    { op: 'add', path: '/spec', value: { ...spec, postRenderers: noteRenderers('new') } },
    { op: 'add', path: place.map((step) => `/${String(step).replace('/', '~1')}`).join(''), value: SLOT },
  ];
  const document = type === JSON_PATCH ? operations : object;
  const text = isYaml ? stringify(document) : JSON.stringify(document);
  const body = WRAPPINGS[wrapping](text.replace(/"?SLOT"?/g, () => value));
  const path = `${method === 'POST' ? '' : `/${name}`}?fieldManager=test-applier&${query}`;
  return { method, path, body, headers: { 'content-type': type, accept } };
}
