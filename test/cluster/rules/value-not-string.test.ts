import { expect, test } from 'vitest';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { configMap, release, secret } from '../../support/refusals.js';
import { buildFindings, ENTRY } from '../../support/repository.js';
import { checkApplied, findingsOf } from '../../support/server-findings.js';

// test/cluster/api-refusals.test.ts holds this rule against the API server.
const findings = findingsOf('value-not-string');

test('a boolean, on its line, but not a word that kustomize quotes', async () => {
  const text =
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a, namespace: default }\ndata:\n  a: on\n  debug: true\n';
  expect(await buildFindings('value-not-string', { [`${ENTRY}/a.yaml`]: text })).toEqual([
    `deny ${ENTRY}/a.yaml:6: YAML reads this as a boolean, but it must be a string; quote it`,
  ]);
});

test("a Secret's value is not shown", async () => {
  const report = await checkApplied(secret({ stringData: { pin: 86753091 } }));
  expect(report.findings).toMatchObject([{ rule: 'value-not-string' }]);
  expect(report.findings[0].message).not.toContain('86753091');
});

test("a release's values may be of any type", async () => {
  expect(await findings(release({ values: { env: [{ name: 'A', value: 1 }] } }))).toEqual([]);
});

test('a label that is no string costs the object its labels', async () => {
  expect(await findings(configMap({}, { labels: { v: 2 } }))).toEqual([
    expect.stringMatching(/^warn metadata.labels.v: .*drops all/),
  ]);
});

test('an annotation that is no string is refused, unless commonMetadata makes Flux drop it', async () => {
  // kustomize makes a string of every annotation, so only a variable can bring this about.
  const object = configMap({}, { annotations: { port: '${PORT}' } });
  const postBuild = { substitute: { PORT: '80' } };
  const policy = { ...defaultPolicy, levelOf: ({ id, severity }) => (id === 'value-not-string' ? severity : 'off') };
  expect(await findings(object, { policy, spec: { postBuild } })).toEqual([expect.stringMatching(/^deny .*refuses/)]);
  const spec = { postBuild, commonMetadata: { annotations: { team: 'shop' } } };
  expect(await findings(object, { policy, spec })).toEqual([expect.stringMatching(/^warn .*drops all/)]);
});
