import { afterAll, beforeAll, expect, test } from 'vitest';
import { startFlux } from '../support/flux.js';
import { kustomization as liveKustomization } from '../support/objects.js';
import { APPS_FILE, configMap, deployment, findingsIn, kustomization, object } from '../support/small-fleet.js';

// kustomize-controller judges the rules on substitution and decryption: it fails exactly where they deny.

let flux;
beforeAll(async () => {
  flux = await startFlux();
});
afterAll(() => flux?.stop());

const CIPHERTEXT = 'ENC[AES256_GCM,data:zd2s,iv:nxVR,tag:cdF4,type:str]';
const holding = (text) => configMap('basket', { text });
const running = (container) => deployment('basket', container);
const encrypted = (field) =>
  object('v1', 'Secret', 'basket', { [field]: { a: CIPHERTEXT }, sops: { mac: CIPHERTEXT } });

test.each([
  ['an undefined variable', holding('${U}'), { V: 'a' }, 'variable-undefined'],
  ['one in a default that is not needed', holding('${V:=${U}}'), { V: 'a' }, 'variable-undefined'],
  ['no variables at all', holding('${U} ${a.b}'), {}],
  ["a script's variable", holding('d=1\necho ${d}\n'), { V: 'a' }, 'variable-in-script'],
  ['an escaped one', holding('d=1\necho $${d} $d\n'), { V: 'a' }],
  ['an unused name with a dash', holding('a'), { 'a-b': 'a' }, 'variable-name-invalid'],
  ["bash's short default", holding('${V-a}'), { V: 'a' }, 'substitution-fails'],
  ['a value that is an alias', holding('${V}'), { V: '*.example.com' }, 'substitution-fails'],
  ['the same in a block', holding('${V}\n'), { V: '*.example.com' }],
  ['a boolean in data', holding('${V}'), { V: 'on' }, 'substitution-type'],
  ['an empty value in data', holding('${V}'), { V: '' }],
  [
    'a number in an annotation',
    configMap('basket', {}, { annotations: { a: '${V}' } }),
    { V: '1' },
    'substitution-type',
  ],
  ['one in a Secret', object('v1', 'Secret', 'basket', { stringData: { a: '${V}' } }), { V: '1' }, 'substitution-type'],
  ['one in env', running({ env: [{ name: 'A', value: '${V}' }] }), { V: '1' }, 'substitution-type'],
  ['one in args', running({ args: ['${V}'] }), { V: '1' }, 'substitution-type'],
  ['one with its own quotes', running({ args: ['${V}'] }), { V: '"1"' }],
  ['ciphertext in data', encrypted('data'), {}, 'sops-not-decrypted'],
  ['ciphertext in stringData', encrypted('stringData'), {}],
])('%s', async (_, manifest, substitute, denial = undefined) => {
  const namespace = await flux.plane.namespace();
  const files = { 'apps/all.yaml': manifest };
  const postBuild = { substitute };
  await flux.repository(namespace, 'fleet', files);
  const live = liveKustomization(namespace, 'fleet', { path: './apps', targetNamespace: namespace, postBuild });
  await flux.objects.apply(live);

  const findings = await findingsIn(
    { ...files, [APPS_FILE]: kustomization('apps', { postBuild }) },
    { fluxVersion: '2.9' },
  );
  const readiness = (one) => flux.condition(one, 'Ready');
  const settled = await flux.untilObject(live, 'settled', (one) => /True|False/.test(readiness(one)?.status));

  const denials = findings.filter((finding) => finding.startsWith('deny')).map((finding) => finding.split(' ')[1]);
  expect(readiness(settled).status, readiness(settled).message).toBe(denial ? 'False' : 'True');
  expect(denials).toEqual(denial ? [denial] : []);
});

test('a number in a label, or in an annotation beside common ones, makes Flux drop the others too', async () => {
  const namespace = await flux.plane.namespace();
  const entries = { number: '${V}', text: 'a' };
  const files = { 'apps/all.yaml': configMap('basket', {}, { namespace, labels: entries, annotations: entries }) };
  const spec = { postBuild: { substitute: { V: '1' } }, commonMetadata: { annotations: { team: 'shop' } } };
  await flux.fleet(namespace, files, { path: './apps', ...spec });

  const { metadata } = await flux.objects.get(files['apps/all.yaml']);
  expect(metadata.labels).not.toHaveProperty('text');
  expect(metadata.annotations).toEqual({ team: 'shop' });
  const findings = await findingsIn({ ...files, [APPS_FILE]: kustomization('apps', spec) });
  expect(findings.filter((finding) => /^warn substitution-type .*drops all/.test(finding))).toHaveLength(2);
});

test.each([
  ['fails a Kustomization at the top', {}, 'False'],
  ['is not mended by its own line alone', { '.sourceignore': '.fluxgate.yaml\n' }, 'False'],
  ['is mended by the lines that the denial names', { '.sourceignore': '.fluxgate.yaml\n.github/\n' }, 'True'],
])('the settings file %s', async (_, more, ready) => {
  const namespace = await flux.plane.namespace();
  const own = { '.fluxgate.yaml': 'build: { failOn: warn }\n', '.github/ci.yaml': 'name: CI\n', ...more };
  await flux.repository(namespace, 'fleet', { ...own, 'map.yaml': configMap('basket', {}, { namespace }) });
  const live = liveKustomization(namespace, 'fleet', { path: './' });
  await flux.objects.apply(live);

  const findings = await findingsIn({ ...own, [APPS_FILE]: kustomization('all', { path: './' }) });
  const readiness = (one) => flux.condition(one, 'Ready');
  const settled = await flux.untilObject(live, 'settled', (one) => /True|False/.test(readiness(one)?.status));
  expect(readiness(settled).status, readiness(settled).message).toBe(ready);
  expect(findings.some((finding) => finding.startsWith('deny build-file-invalid'))).toBe(ready === 'False');
});
