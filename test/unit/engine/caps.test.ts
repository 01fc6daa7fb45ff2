import { expect, test } from 'vitest';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { judgeObject } from '../../../src/engine/run-rules.js';
import { kindOf } from '../../../src/flux/kinds.js';
import { checkTexts } from '../../support/check.js';
import { gitRepository, release, valuesFrom } from '../../support/rules.js';

const many = (count, make) => Array.from({ length: count }, (_, number) => make(number));
const admit = (object, oldObject, policy = defaultPolicy) =>
  judgeObject({ kind: kindOf(object), object, oldObject }, policy).findings;
const denials = (findings) => findings.filter(({ severity }) => severity === 'deny');
const capsIn = (findings) => findings.filter(({ message }) => message.startsWith('admission stops at'));

const includes = (...paths) =>
  gitRepository({ include: paths.map((toPath) => ({ repository: { name: 'a' }, toPath })) });
const soundPaths = many(250, (number) => `folder-${number}`);
const ignoring = (paths) => release({ driftDetection: { mode: 'enabled', ignore: [{ paths }] } });

const BEHIND_A_CAP = {
  'include-path': includes(...soundPaths, '.git'),
  'drift-ignore-path': ignoring([...many(250, () => '/spec'), 'spec.replicas']),
  'values-target-path': release(valuesFrom(...soundPaths.map((targetPath) => ({ targetPath })), { targetPath: 'a[' })),
  'depends-on-self': release(
    { dependsOn: [...soundPaths.map((name) => ({ name })), { name: 'own' }] },
    { name: 'own' },
  ),
};

test.each(Object.entries(BEHIND_A_CAP))(
  '%s: admission says where it stopped, and check goes on',
  async (id, object) => {
    expect(capsIn(admit(object))).toMatchObject([
      { severity: 'warn', message: expect.stringContaining('250 entries') },
    ]);
    const { findings } = await checkTexts(JSON.stringify(object));
    expect(denials(findings)).toMatchObject([{ rule: id }]);
    expect(capsIn(findings)).toEqual([]);
  },
);

test('a list that just fits reaches no cap', () => {
  expect(admit(includes(...soundPaths))).toEqual([]);
});

test('an old fault that moves in front of a cap is still old', () => {
  const findings = admit(includes(...soundPaths.slice(1), '.git'), includes(...soundPaths, '.git'));
  expect(findings).toMatchObject([{ rule: 'include-path', severity: 'warn' }]);
});

test('a new fault is denied behind any number of old ones', () => {
  const rule = {
    id: 'each',
    severity: 'deny',
    kinds: ['HelmRelease'],
    check: ({ object }) => object.spec.list.map((message) => ({ field: [], message })),
  };
  const list = many(5000, String);
  const findings = admit(release({ list: [...list, 'new'] }), release({ list }), { ...defaultPolicy, rules: [rule] });
  expect(denials(findings)).toMatchObject([{ message: 'new' }]);
  expect([findings.length, capsIn(findings).length]).toEqual([1001, 1]);
});

test("check reports all of a patch's faults, also after admission has cached the first", async () => {
  const patch = JSON.stringify(many(150, (number) => ({ op: 'remove', path: `spec.key${number}` })));
  const object = release({ postRenderers: [{ kustomize: { patches: [{ patch, target: { kind: 'Service' } }] } }] });
  const admitted = admit(object);
  expect([denials(admitted).length, capsIn(admitted).length]).toEqual([100, 1]);
  const { findings } = await checkTexts(JSON.stringify(object));
  expect(denials(findings)).toHaveLength(150);
});
