import fc from 'fast-check';
import { stringify } from 'yaml';
import { PATCH_CASES, WEB } from './patch-review.js';

const oneOf = (words) => fc.constantFrom(...words);

const leaf = oneOf([
  3,
  0,
  1.5,
  true,
  null,
  '',
  'web',
  'yes',
  '0644',
  'a: b',
  'two\nlines\n',
  '# no',
  'é😀',
  'https://a.example/?b=c',
]);
const key = oneOf(['a', 'b', 'name', 'team', 'example.com/owner', '9000']);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    leaf,
    leaf,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

const pointer = oneOf([
  ...[
    '',
    '/kind',
    '/metadata',
    '/metadata/name',
    '/metadata/annotations',
    '/metadata/annotations/a',
    '/metadata/labels/a',
  ],
  ...[
    '/metadata/labels/a/b',
    '/spec',
    '/spec/replicas',
    '/spec/a',
    '/spec/a/b',
    '/spec/a/0',
    '/spec/a/-',
    '/spec/a/b/name',
  ],
  ...[
    '/spec/template/spec/containers/0',
    '/spec/template/spec/containers/-1/image',
    '/spec/template/spec/containers/0/args/-',
  ],
]);
const operation = fc.oneof(
  { weight: 5, arbitrary: fc.record({ op: oneOf(['add', 'add', 'replace']), path: pointer, value }) },
  fc.record({ op: oneOf(['remove', 'test']), path: pointer }),
  fc.record({ op: oneOf(['move', 'copy']), from: pointer, path: pointer }),
);

const container = fc.record({
  name: oneOf(['web', 'new']),
  image: fc.constant('web:2'),
  args: fc.array(leaf, { maxLength: 2 }),
});
const mergeObject = fc.record(
  {
    $patch: oneOf([undefined, undefined, undefined, 'delete', 'merge']),
    apiVersion: fc.constant('apps/v1'),
    kind: fc.constant('Deployment'),
    metadata: fc.record({ name: fc.constant('web'), labels: value, annotations: value }, { requiredKeys: ['name'] }),
    spec: fc.record(
      { replicas: leaf, extra: value, template: container.map((item) => ({ spec: { containers: [item] } })) },
      { requiredKeys: [] },
    ),
  },
  { requiredKeys: ['apiVersion', 'kind', 'metadata'] },
);

const writers = [
  (data) => stringify(data),
  (data) => stringify(data, { indentSeq: false, indent: 4 }),
  (data) => stringify(data, { defaultStringType: 'QUOTE_SINGLE', defaultKeyType: 'PLAIN' }),
  (data) => `# flow\n${stringify(data, { collectionStyle: 'flow', lineWidth: 30 })}`,
  (data) => JSON.stringify(data),
  (data) => JSON.stringify(data, null, '\t'),
];

const wellFormed = fc
  .tuple(fc.oneof(fc.array(operation, { minLength: 1, maxLength: 3 }), mergeObject), oneOf(writers))
  .map(([data, write]) => write(structuredClone(data)));

const YAML_SLIPS = [
  ...[' ', '  ', '\t', '\n', '\n\n', '\n ', '\n  ', '\n\t', '\r\n', '\r', '\u00a0', '\u2028', '\ufeff', '\x01', '\x7f'],
  ...[
    '-',
    '- ',
    ':',
    ': ',
    '? ',
    ',',
    '[',
    ']',
    '{',
    '}',
    '[]',
    '{}',
    '"',
    "'",
    '\\',
    '\\/',
    '\\u00e9',
    '\\ud83d',
    '@',
    '%',
    '`',
  ],
  ...['#', ' # note', '\n# note\n', '\t# note', '|', '|\n', '>-\n', '|2\n', '&a ', '*a', '&b.c ', '<<: ', '<<: *a\n'],
  ...['!', '!x ', '!!str ', '!!int ', '\n---\n', '\n--- # note\n', '---', '\n...\n', '%YAML 1.1\n---\n'],
  ...['~', 'null', '.inf', '{{ .Values.a }}', '${A}', 'List', '$patch: ', '/', '~1'],
];

/** A few edits of the kinds that people make: a slip, a lost character, a line moved sideways, lost or doubled. */
function damaged(texts, slips) {
  const edit = fc.record({ type: fc.nat(7), where: fc.nat(), slip: oneOf(slips) });
  return fc.tuple(texts, fc.array(edit, { maxLength: 3 })).map(([text, edits]) => edits.reduce(applyEdit, text));
}

function applyEdit(text, { type, where, slip }) {
  const chars = [...text];
  const gaps = chars.flatMap((char, at) => (/\s/.test(char) ? [at, at + 1] : []));
  const lines = text.split('\n');
  const row = where % lines.length;
  const at = where % (chars.length + 1);
  return [
    () => chars.toSpliced(at, 0, slip).join(''),
    () => chars.toSpliced(gaps[where % gaps.length] ?? 0, 0, slip).join(''),
    () => chars.toSpliced(at, 1).join(''),
    () =>
      lines
        .with(
          row,
          lines[row].replace(/: .*/, () => `: ${slip}`),
        )
        .join('\n'),
    () => lines.with(row, ` ${lines[row]}`).join('\n'),
    () => lines.with(row, lines[row].replace(/^ {1,2}/, '')).join('\n'),
    () => lines.toSpliced(row, 1).join('\n'),
    () => lines.toSpliced(row, 0, lines[row]).join('\n'),
  ][type]();
}

const recorded = oneOf(PATCH_CASES.map(({ patch }) => patch));
export const patchTexts = damaged(fc.oneof(wellFormed, wellFormed, recorded), YAML_SLIPS);

const PATTERN_SLIPS = String.raw`( ) [ ] * + ? | \ . ^ $ - {2} {2,1} {1001} (?i) (?: (?= (?P<a> (?<a> \1 \pL \p{Foo} \Q \z \Z [[:foo:]] [z-a]`;
const SELECTOR_SLIPS = [
  ' ',
  ',',
  ',,',
  '=',
  '!',
  '(',
  ')',
  '<',
  '>',
  ' in ',
  ' notin ',
  '/',
  '.',
  '-',
  '_',
  ':',
  '"',
  'A',
  '1',
];
const patterns = damaged(oneOf(['web', 'web-.*', '(web|api)', '[a-z]{1,9}']), PATTERN_SLIPS.split(' '));
const selectors = damaged(
  oneOf(['tier=frontend', 'tier in (a, b),!canary', 'a.io/b!=c', 'shard>2', 'a notin (b)']),
  SELECTOR_SLIPS,
);

/** Entries whose target, if it is valid, is tried on at least one object. */
export const patchEntries = fc.oneof(
  { weight: 7, arbitrary: fc.record({ patch: patchTexts, target: oneOf([WEB, WEB, WEB, undefined]) }) },
  fc.record({ patch: fc.constant('- {op: add, path: /a, value: b}'), target: fc.record({ name: patterns }) }),
  fc.record({ patch: fc.constant('- {op: add, path: /a, value: b}'), target: fc.record({ labelSelector: selectors }) }),
);
