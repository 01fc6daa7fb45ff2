import { createServer } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { configMapOf, verdictOn, withRelease } from '../../support/charts.js';
import { folderWith } from '../../support/check.js';
import { mustRun, run } from '../../support/processes.js';
import { program } from '../../support/programs.js';
import { applying, buildRepository, checkRepository, repositoryWith } from '../../support/repository.js';

// The tools get only what is known to be safe. These tests ask the real ones whether that changes their answer.

const DRAFT_4 = 'http://json-schema.org/draft-04/schema#';
const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';

const requests = [];
const server = createServer((request, response) => {
  requests.push(request.url);
  response.end('{}');
});
const urlOf = (path) => `http://127.0.0.1:${server.address().port}/${path}`;
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close());

const withSchema = (schema, values = {}) =>
  withRelease({ values }, { templates: { 'a.yaml': configMapOf(['a: b']) }, files: { 'values.schema.json': schema } });

describe("a schema's id", () => {
  const allOf = [{ $ref: 'values.schema.json' }];

  test('leads to no file outside the chart', async () => {
    const outside = folderWith({ 'values.schema.json': '{"required": ["outside"]}' });
    const verdict = await verdictOn(withSchema({ $schema: DRAFT_4, id: `file://${outside}/base.json`, allOf }));
    expect(verdict).toEqual([expect.stringMatching(/^unchecked .*reads no file outside a chart/)]);
  });

  test.each([
    ['of draft 4', () => ({ $schema: DRAFT_4, id: urlOf('base.json'), allOf })],
    ['in an example', () => ({ examples: [{ $id: urlOf('other.json') }], allOf: [{ $ref: urlOf('other.json') }] })],
  ])('%s leads to no request under --offline', async (_, schema) => {
    expect(await verdictOn(withSchema(schema()))).toEqual([expect.stringMatching(/^unchecked .*--offline/)]);
    expect(requests).toEqual([]);
  });

  const whole = { type: 'integer' };
  const count = ($ref) => ({ properties: { count: { $ref } } });
  test.each([
    ['at the root', () => ({ $id: urlOf('a.json'), ...count(urlOf('a.json#/$defs/n')), $defs: { n: whole } })],
    ['of a part', () => ({ $id: urlOf('a.json'), ...count('n.json'), $defs: { n: { $id: 'n.json', ...whole } } })],
    ['with an anchor', () => ({ $id: urlOf('a.json'), ...count('#n'), $defs: { n: { $anchor: 'n', ...whole } } })],
    ['that is a fragment', () => ({ $schema: DRAFT_7, ...count('#n'), definitions: { n: { $id: '#n', ...whole } } })],
    [
      'of draft 4',
      () => ({ $schema: DRAFT_4, id: urlOf('a'), ...count('n'), definitions: { n: { id: 'n', ...whole } } }),
    ],
    [
      'of a part that refers back',
      () => ({ $id: urlOf('a'), ...count('b'), $defs: { n: whole, b: { $id: 'b', $ref: 'a#/$defs/n' } } }),
    ],
    ['that is a plain name', () => ({ $id: 'values', ...count('#/$defs/n'), $defs: { n: whole } })],
  ])('%s means what it means to Helm', async (_, schema) => {
    for (const value of [1, 'one']) {
      const root = repositoryWith(withSchema(schema(), { count: value }));
      const helm = await run(program('helm'), ['template', join(root, 'app'), `--set=count=${value}`]);
      expect(helm.status).toBe(value === 1 ? 0 : 1);
      const expected = value === 1 ? [] : [expect.stringMatching(/^deny values-schema: .*want integer/)];
      expect(await verdictOn(root)).toEqual(expected);
    }
    expect(requests).toEqual([]);
  });
});

describe('a built-in plugin', () => {
  const plugin = (kind, fields) => ({ apiVersion: 'builtin', kind, metadata: { name: kind.toLowerCase() }, ...fields });
  const web = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web', namespace: 'shop' } };
  const at = (path) => [{ path, create: true }];
  const running = (transformers, generators = []) => ({
    'clusters/prod/apps.yaml': applying('apps', './apps'),
    'apps/web.yaml': { ...web, spec: { template: { spec: { containers: [{ name: 'web', image: 'web:1' }] } } } },
    'apps/kustomization.yaml': { resources: ['web.yaml'], transformers: ['t.yaml'], generators },
    'apps/t.yaml': transformers,
  });

  test('of each kind makes what kustomize makes', async () => {
    const target = { kind: 'Deployment' };
    const root = repositoryWith({
      ...running(
        [
          plugin('AnnotationsTransformer', { annotations: { path: '/a' }, fieldSpecs: at('metadata/annotations') }),
          plugin('LabelTransformer', { labels: { a: 'b' }, fieldSpecs: at('spec/template/metadata/labels') }),
          plugin('ImageTagTransformer', { imageTag: { name: 'web', newTag: '2' } }),
          plugin('PatchJson6902Transformer', { target: { ...target, name: 'web' }, path: 'operations.yaml' }),
          plugin('PatchStrategicMergeTransformer', { paths: ['merge.yaml'] }),
          plugin('PatchTransformer', { target, patch: '- {op: add, path: /spec/minReadySeconds, value: 1}' }),
          plugin('ReplicaCountTransformer', { replica: { name: 'web', count: 3 }, fieldSpecs: at('spec/replicas') }),
          plugin('ReplacementTransformer', { replacements: [{ path: 'replacement.yaml' }] }),
          plugin('ValueAddTransformer', { value: 'added', targetFilePath: 'targets.yaml' }),
          plugin('NamespaceTransformer', { metadata: { name: 'n', namespace: 'other' }, unsetOnly: true }),
          plugin('PrefixSuffixTransformer', { prefix: 'a-', suffix: '-z', fieldSpecs: at('metadata/name') }),
          plugin('PrefixTransformer', { prefix: 'b-', fieldSpecs: at('metadata/name') }),
          plugin('SuffixTransformer', { suffix: '-y', fieldSpecs: at('metadata/name') }),
        ],
        ['g.yaml'],
      ),
      'apps/g.yaml': plugin('ConfigMapGenerator', { literals: ['a=b'], envs: ['a.env'], files: ['key=a.env'] }),
      'apps/a.env': 'C=d\n',
      'apps/operations.yaml': '- {op: add, path: /spec/paused, value: true}',
      'apps/merge.yaml': { ...web, spec: { revisionHistoryLimit: 2 } },
      'apps/replacement.yaml': {
        source: target,
        targets: [{ select: target, fieldPaths: ['metadata.annotations.path'] }],
      },
      'apps/targets.yaml': { targets: [{ selector: target, fieldPath: 'spec/template/spec/hostname' }] },
    });
    const printed = await mustRun(program('kustomize'), ['build', join(root, 'apps')]);
    const expected = parseAllDocuments(printed).map((document) => document.toJS());
    const { objects } = await buildRepository(root);
    expect(objects.map(({ value }) => value).slice(-2)).toMatchObject(expected);
  });

  test.each([
    ['a URL', () => urlOf('targets'), '--offline'],
    ['a file outside', () => join(folderWith({ 'a.yaml': 'targets: []' }), 'a.yaml'), 'outside the source'],
  ])('is not run with %s as its targetFilePath', async (_, name, reason) => {
    const files = running(plugin('ValueAddTransformer', { value: 'a', targetFilePath: name() }));
    const { unchecked } = await checkRepository(files);
    expect(unchecked).toMatchObject([{ name: 'apps', reason: expect.stringContaining(reason) }]);
    expect(requests).toEqual([]);
  });
});

test.each([
  ['a schema', withSchema(`${'{"not":'.repeat(20_000)}{}${'}'.repeat(20_000)}`)],
  [
    'output',
    withRelease({}, { templates: { 'a.yaml': configMapOf(['a: {{ repeat 9000 "[" }}{{ repeat 9000 "]" }}']) } }),
  ],
])('%s that nests too deep leaves its release unchecked, and the rest is reported', async (_, files) => {
  const other = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'other', namespace: 'default' },
    data: { a: 1 },
  };
  const { findings, unchecked } = await checkRepository({ ...files, 'clusters/prod/other.yaml': other });
  expect(findings).toMatchObject([{ name: 'other', severity: 'deny' }]);
  expect(unchecked).toMatchObject([{ name: 'basket', reason: expect.stringContaining('deep') }]);
});
