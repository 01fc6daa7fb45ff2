import { expect, test } from 'vitest';
import { chart, RELEASE_FILE, releaseOf, verdictOn, withRelease } from '../../support/charts.js';
import { APPS_FILE, configMap, kustomization } from '../../support/small-fleet.js';

const text = { type: 'string' };
const schema = {
  properties: {
    image: {
      additionalProperties: false,
      properties: { repository: text, tag: text, pullPolicy: { enum: ['Always', 'Never'] } },
    },
    host: { pattern: '^[a-z]+[.]com$' },
    volume: {
      oneOf: ['claim', 'folder'].map((type) => ({
        additionalProperties: false,
        properties: { type: { const: type }, size: text },
      })),
    },
    env: { items: { required: ['name'] } },
    port: { oneOf: [text, { type: 'object', properties: { number: { type: 'integer' } } }] },
  },
};
const strict = { files: { 'values.schema.json': schema } };

test.each([
  [{ image: { pullPolcy: 'Always' } }, /no image.pullPolcy; write image.pullPolicy @ pullPolcy: Always$/],
  [{ image: { tag: 2 } }, /refuses image.tag: got number, want string; quote it @ tag: 2$/],
  [{ image: { pullPolicy: 'always' } }, /one of 'Always', 'Never' @ pullPolicy/],
  [{ volume: { type: 'folder', sise: '1' } }, /no volume.sise; write volume.size @ sise/],
  [{ volume: { type: 'disk' } }, /refuses volume: it has none of the allowed forms @ volume:$/],
  [{ host: 'SECRET' }, /refuses host: it does not match pattern .* @ host/],
  [{ env: [{ name: 'A' }, { value: 'b' }] }, /requires env\[1\].name; set it @ - value: b$/],
  [{ port: { number: 'web' } }, /refuses port.number: got string, want integer @ number: web$/],
])('%j', async (values, message) => {
  expect(await verdictOn(withRelease({ values }, strict))).toEqual([
    expect.stringMatching(new RegExp(`^deny values-schema: .*${message.source}`)),
  ]);
});

test("a subchart's schema, under its alias", async () => {
  const parent = { templates: {}, dependencies: [{ name: 'db', version: '1.x', alias: 'store' }] };
  const files = {
    ...withRelease({ values: { store: { image: { tag: 2 } } } }, parent),
    ...chart({ ...strict, name: 'db' }, 'app/charts/db'),
  };
  expect(await verdictOn(files)).toEqual([expect.stringMatching(/refuses store.image.tag: .* @ tag: 2$/)]);
});

test('a value in a ConfigMap, and one in the file of a generator, at their lines', async () => {
  const spec = { valuesFrom: [{ kind: 'ConfigMap', name: 'settings' }] };
  const values = 'replicaCount: 2\nimage:\n  tga: x\n';
  const written = withRelease(spec, strict, configMap('settings', { 'values.yaml': values }));
  const generator = {
    name: 'settings',
    namespace: 'default',
    files: ['values.yaml=own.yaml'],
    options: { disableNameSuffixHash: true },
  };
  const generated = {
    ...withRelease(spec, strict),
    'clusters/prod/kustomization.yaml': { resources: ['release.yaml'], configMapGenerator: [generator] },
    'clusters/prod/own.yaml': values,
  };
  for (const files of [written, generated])
    expect(await verdictOn(files)).toEqual([expect.stringMatching(/write image.tag @ tga: x$/)]);
});

test('an unknown source may bring what is missing, and cannot take a wrong key away', async () => {
  const valuesFrom = [{ kind: 'Secret', name: 'outside', optional: true }];
  const requiring = { files: { 'values.schema.json': { ...schema, required: ['password'] } } };
  expect(await verdictOn(withRelease({ valuesFrom }, requiring))).toEqual([
    expect.stringMatching(/^unchecked basket: it is rendered without the values in Secret default\/outside/),
    expect.stringMatching(/^unchecked basket: its values are not held against the chart's schema/),
  ]);
  const wrong = withRelease({ valuesFrom, values: { image: { tga: 'x' } } }, requiring);
  expect(await verdictOn(wrong)).toEqual([expect.stringMatching(/^deny values-schema: .* no image.tga/)]);
});

test('no denial rests on a placeholder', async () => {
  const files = {
    ...chart(strict),
    [APPS_FILE]: kustomization('apps', {
      postBuild: { substituteFrom: [{ kind: 'Secret', name: 'outside', optional: true }], substitute: { A: 'a' } },
    }),
    'apps/release.yaml': releaseOf({ values: { host: '${HOST}' } }),
  };
  expect(await verdictOn(files)).toEqual([expect.stringMatching(/^unchecked basket: its values are not held/)]);
});

test('a release may switch the schema off', async () => {
  const spec = { values: { image: { tag: 2 } }, install: { disableSchemaValidation: true } };
  expect(await verdictOn({ ...chart(strict), [RELEASE_FILE]: releaseOf(spec) })).toEqual([]);
});
