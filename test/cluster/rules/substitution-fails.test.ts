import { expect, test } from 'vitest';
import { configMap, APPS_FILE, findingsIn, kustomization, withVariables } from '../../support/small-fleet.js';

const check = (text, HOST = 'a') => findingsIn(withVariables({ HOST }, configMap('basket', { text })));

test.each([
  ['${a.b}', /^deny substitution-fails .*"\$\{a.b\}" is no expression/],
  ['${HOST-none}', /^deny substitution-fails .*a default follows ":-"/],
  ['${HOST', /^deny substitution-fails/],
])('denies %s on any version', async (text, finding) => {
  expect(await check(text)).toEqual([expect.stringMatching(finding)]);
});

test('denies a value that breaks the YAML, unless it brings its quotes', async () => {
  expect(await check('${HOST}', '*.example.com')).toEqual([
    expect.stringMatching(/^deny substitution-fails .*breaks the YAML/),
  ]);
  expect(await check('${HOST}', '"*.example.com"')).toEqual([]);
});

test('only warns where Flux may not substitute at all', async () => {
  const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'extra', optional: true }] };
  const files = {
    [APPS_FILE]: kustomization('apps', { postBuild }),
    'apps/all.yaml': configMap('basket', { a: '${a.b}' }),
  };
  expect(await findingsIn(files)).toEqual([expect.stringMatching(/^warn substitution-fails/)]);
});
