import { expect, test } from 'vitest';
import { findings, holder, release, valuesFrom } from '../../support/rules.js';

const data = { 'values.yaml': '' };
const check = (others, apart) =>
  findings('values-not-found', release({ targetNamespace: 'front', ...valuesFrom({}) }), {
    others,
    apart,
    fromFile: true,
  });

test('warns on another namespace', () => {
  expect(check([], [holder({ data }, { namespace: 'front' })])).toEqual([
    expect.stringMatching(/\[0\].name: .*move it to "shop"/),
  ]);
  expect(check([holder({ data }, { namespace: 'other' })])).toHaveLength(1);
});

test('warns on the other kind', () => {
  expect(check([holder({ kind: 'Secret', data })])).toEqual([expect.stringContaining('write kind: Secret')]);
});

test('passes what may be right', () => {
  const front = holder({ data }, { namespace: 'front' });
  const annotations = { 'reflector.v1.k8s.emberstack.com/reflection-allowed': 'true' };
  expect(check([])).toEqual([]);
  expect(check([front], [holder({ data }, { namespace: undefined })])).toEqual([]);
  expect(check([], [holder({ data }, { namespace: 'other' })])).toEqual([]);
  expect(check([holder({ data }, { namespace: '${NAMESPACE}' })])).toEqual([]);
  expect(check([holder({ data }, { namespace: 'front', annotations })])).toEqual([]);
  expect(check([holder({ kind: 'Secret', data: { password: '' } })])).toEqual([]);
});
