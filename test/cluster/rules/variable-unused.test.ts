import { expect, test } from 'vitest';
import { APPS_FILE, configMap, findingsIn, kustomization, withVariables } from '../../support/small-fleet.js';

const reading = (text) => configMap('basket', { size: text });

test.each(['VOLUME_SIZE', 'DISK_SIZ', 'disk_size'])('warns of %s', async (name) => {
  expect(await findingsIn(withVariables({ [name]: '80Gi' }, reading('${DISK_SIZE:=1Gi}')))).toEqual([
    `warn variable-unused ${APPS_FILE}: nothing reads ${name}, while \${DISK_SIZE} takes its default; rename it, or remove it`,
  ]);
});

test.each([
  ['is read', { VOLUME_SIZE: '80Gi' }, '${DISK_SIZE:=1Gi} ${VOLUME_SIZE}'],
  ['has an unlike name', { APP: 'basket' }, '${DISK_SIZE:=1Gi}'],
  ['leaves no default to win', { VOLUME_SIZE: '80Gi', DISK_SIZE: '2Gi' }, '${DISK_SIZE:=1Gi}'],
])('passes a variable that %s', async (_, variables, text) => {
  expect(await findingsIn(withVariables(variables, reading(text)))).toEqual([]);
});

test('passes a variable that a patch gives to all', async () => {
  const patch = JSON.stringify([{ op: 'add', path: '/spec/postBuild', value: { substitute: { VOLUME_SIZE: '8Gi' } } }]);
  const files = {
    [APPS_FILE]: kustomization('teams', { patches: [{ target: { kind: 'Kustomization' }, patch }] }),
    'teams/apps.yaml': kustomization('apps'),
    'apps/all.yaml': reading('${DISK_SIZE:=1Gi}'),
  };
  expect(await findingsIn(files)).toEqual([]);
});
