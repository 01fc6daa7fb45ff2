import { expect, test } from 'vitest';
import { verdictOn, withRelease } from '../../support/charts.js';
import { custom, externalSecret, mounting, reading, secret } from '../../support/references.js';
import { apps, configMap, findingsIn, release, source } from '../../support/small-fleet.js';

const USER = reading({ name: 'db', key: 'password' });
const data = [{ secretKey: 'password' }];
const templated = (template) =>
  externalSecret('db', { data, target: { template: { data: { url: 'x' }, ...template } } });

test.each([
  ['a variable', [USER, secret('db', { PASSWORD: 'x' })], /did you mean "PASSWORD"/],
  ["an ExternalSecret's template", [USER, templated({})], /it has url/],
  [
    'a SealedSecret',
    [USER, custom('bitnami.com', 'SealedSecret', 'db', { encryptedData: { pass: 'x' } })],
    /it has pass/,
  ],
  [
    'items',
    [mounting({ configMap: { name: 'a', items: [{ key: 'b', path: 'b' }] } }), configMap('a')],
    /does not start/,
  ],
  ['a subPath', [mounting({ configMap: { name: 'a' } }, { subPath: 'b' }), configMap('a')], /an empty folder/],
])('warns for %s', async (_, objects, message) => {
  const findings = await findingsIn(apps(...objects));
  expect(findings).toEqual([expect.stringMatching(/^warn key-missing/)]);
  expect(findings[0]).toMatch(message);
});

const renamed = { name: 'a', items: [{ key: 'currency', path: 'b' }] };

test.each([
  ['a template that is merged', [USER, templated({ mergePolicy: 'Merge' })]],
  ['keys from outside Git', [USER, externalSecret('db', { data: [{ secretKey: 'a' }], dataFrom: [{}] })]],
  [
    'a second maker',
    [USER, secret('db'), externalSecret('more', { data, target: { name: 'db', creationPolicy: 'Merge' } })],
  ],
  ['an empty Secret', [USER, secret('db', {})]],
  ['an optional key', [reading({ name: 'db', key: 'a', optional: true }), secret('db')]],
  ['a subPath that items give', [mounting({ configMap: renamed }, { subPath: 'b' }), configMap('a')]],
])('passes %s', async (_, objects) => {
  expect(await findingsIn(apps(...objects))).toEqual([]);
});

test('points at the Secret where the chart fixes the key', async () => {
  const files = withRelease(
    {},
    { templates: { 'a.yaml': JSON.stringify(USER) } },
    secret('db', { user: 'x', passwd: 'x' }),
  );
  expect(await verdictOn(files)).toEqual([expect.stringMatching(/^warn key-missing: .* @ passwd: x$/)]);
});

test("warns of a key that an ExternalSecret's template reads and its data does not fetch", async () => {
  const reads = (url, rest) =>
    findingsIn(apps(externalSecret('db', { data, target: { template: { data: { url } } }, ...rest })));
  expect(await reads('db://{{ .pasword | trim }}@host')).toEqual([
    expect.stringMatching(/^warn key-missing .*did you mean "password"/),
  ]);
  expect(await reads('{{ .password | replace ".a" "b" }} {{ (.password | fromJson).user }} a.b')).toEqual([]);
  expect(await reads('{{ range .password | fromJson }}{{ .user }}{{ end }}')).toEqual([]);
  expect(await reads('{{ .user }}', { dataFrom: [{ extract: { key: 'db' } }] })).toEqual([]);
});

test('warns of a key in the values of a chart that is not at hand', async () => {
  const values = { env: { PASS: { valueFrom: { secretKeyRef: { name: 'db', key: 'pass' } } } } };
  expect(await findingsIn(apps(secret('db'), source('shop'), release('shop', { values })))).toEqual([
    expect.stringMatching(/^warn key-missing .*no key "pass"/),
  ]);
});
