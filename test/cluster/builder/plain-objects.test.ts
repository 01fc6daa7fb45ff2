import { expect, test } from 'vitest';
import { plainObjects } from '../../../src/builder/release/plain-objects.js';
import { yamlToJson } from '../../../src/syntax/go-yaml/to-json.js';
import { folderWith } from '../../support/check.js';
import { run } from '../../support/processes.js';
import { program } from '../../support/programs.js';

const object = (rest, metadata = '') => `apiVersion: v1\nkind: Thing\nmetadata:\n  name: a\n${metadata}${rest}\n`;
const SCALARS = [
  'a',
  '"on"',
  'on',
  'y',
  'True',
  '~',
  '',
  '1',
  '-1.50',
  '010',
  '1_000',
  '0x1f',
  '1e3',
  '.inf',
  '2020-01-02',
  '1:30',
  '!!str 1',
  '!!binary YQ==',
  '12345678901234567890',
];
const TEXTS = [
  ...SCALARS.flatMap((scalar) => [
    object(`spec: { value: ${scalar} }`),
    object(`spec:\n  ${scalar || 'a'}: value`),
    object('', `  annotations:\n    a: ${scalar}\n`),
  ]),
  ...['annotations:', 'annotations: {}', 'labels:', 'labels: { a: 1 }', 'namespace: ""'].map((line) =>
    object('', `  ${line}\n`),
  ),
  object('a: &a { b: c }\nd: *a'),
  object('a: &a { b: c }\nd: { <<: *a }'),
  object('a:\nb:\n  -\n  - c:'),
  object('a: &a { b: }\nc: [{ d }]'),
  object('a: b\na: c'),
  object('text: |\n  no line break').trimEnd(),
  object('text: >-\n  folded\n\n   and not'),
  object('a: b\n...\nc: d'),
  'apiVersion: v1\nkind: ThingList\nmetadata: { name: a }\nitems: []\n',
];

test('output that is taken without kustomize is what kustomize would print', async () => {
  const taken = TEXTS.filter((text) => plainObjects([{ text }]));
  expect(taken.length).toBeGreaterThan(20);
  expect(taken.join()).toContain('no line break');
  for (const text of taken) {
    const { stdout, stderr } = await run(program('kustomize'), [
      'build',
      folderWith({ 'kustomization.yaml': 'resources: [a.yaml]', 'a.yaml': text }),
    ]);
    expect(plainObjects([{ text }]), text + stderr).toEqual([yamlToJson(stdout)]);
  }
});
