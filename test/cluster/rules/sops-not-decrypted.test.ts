import { expect, test } from 'vitest';
import { apps, APPS_FILE, findingsIn, kustomization, object } from '../../support/small-fleet.js';

const CIPHERTEXT = 'ENC[AES256_GCM,data:zd2s,iv:nxVR,tag:cdF4,type:str]';
const sops = { mac: CIPHERTEXT, version: '3.13.1' };
const secret = (field, name = 'basket') => object('v1', 'Secret', name, { [field]: { token: CIPHERTEXT }, sops });

test('warns once on stringData, and denies data', async () => {
  expect(await findingsIn(apps(secret('stringData'), secret('stringData', 'two')))).toEqual([
    expect.stringMatching(/^warn sops-not-decrypted clusters/),
  ]);
  expect(await findingsIn(apps(secret('data')))).toEqual([expect.stringMatching(/^deny sops-not-decrypted/)]);
});

test.each([{}, { decryption: { provider: 'sops' } }])(
  'denies data that opts out of decryption, with %j',
  async (spec) => {
    const optedOut = (field) => {
      const { metadata, ...rest } = secret(field);
      const annotations = { 'kustomize.toolkit.fluxcd.io/decrypt': 'Disabled' };
      return { ...apps({ ...rest, metadata: { ...metadata, annotations } }), [APPS_FILE]: kustomization('apps', spec) };
    };
    expect(await findingsIn(optedOut('data'))).toEqual([expect.stringMatching(/^deny sops-not-decrypted apps/)]);
    expect(await findingsIn(optedOut('stringData'))).toEqual([]);
  },
);

test("sees a generator's encrypted file", async () => {
  const files = {
    [APPS_FILE]: kustomization('apps'),
    'apps/values.enc.yaml': { token: CIPHERTEXT, sops },
    'apps/kustomization.yaml': {
      secretGenerator: [{ name: 'basket', namespace: 'default', files: ['values.enc.yaml'] }],
    },
  };
  expect(await findingsIn(files)).toEqual([expect.stringMatching(/^warn sops-not-decrypted/)]);
});

test('passes decryption, and what an operator decrypts', async () => {
  expect(
    await findingsIn({
      ...apps(secret('data')),
      [APPS_FILE]: kustomization('apps', { decryption: { provider: 'sops' } }),
    }),
  ).toEqual([]);
  expect(
    await findingsIn(apps(object('isindir.github.com/v1alpha3', 'SopsSecret', 'basket', { spec: {}, sops }))),
  ).toEqual([]);
});
