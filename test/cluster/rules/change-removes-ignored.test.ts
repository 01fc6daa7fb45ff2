import { expect, test } from 'vitest';
import { changed } from '../../support/changes.js';
import { IGNORED_FIELDS } from '../../support/ignored-fields.js';
import { deployment } from '../../support/refusals.js';
import { buildFindings } from '../../support/repository.js';
import { APPS_FILE, kustomization } from '../../support/small-fleet.js';

const web = (spec) => ({ 'apps/web.yaml': deployment(spec, { name: 'web' }) });

async function findingsOn(rule, before, after) {
  const root = await changed({ [APPS_FILE]: kustomization('apps', { ignore: [rule] }), ...web(before) }, web(after));
  return buildFindings('change-removes-ignored', root, { base: 'HEAD', fluxVersion: '2.9' });
}

test.each(IGNORED_FIELDS)('an ignored field that is $name', async ({ path, before, after, outcome }) => {
  const expected = outcome === 'passes' ? [] : [expect.stringMatching(/^warn apps\/web.yaml:.*Flux fails/)];
  expect(await findingsOn({ paths: [path] }, before, after)).toEqual(expected);
});

test('is silent on an object that the rule does not select', async () => {
  const rule = { paths: ['/spec/replicas'], target: { name: 'other' } };
  expect(await findingsOn(rule, { replicas: 2 }, { minReadySeconds: 5 })).toEqual([]);
});
