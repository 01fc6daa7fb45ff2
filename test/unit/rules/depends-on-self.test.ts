import { describe, expect, test } from 'vitest';
import { findings, kustomization, release } from '../../support/rules.js';

describe.each([release, kustomization])('kind %#', (make) => {
  const check = (entry) => findings('depends-on-self', make({ dependsOn: [{ name: 'basket', ...entry }] }));

  test.each([{}, { namespace: 'shop' }, { namespace: '' }])('denies %j', (entry) => {
    expect(check(entry)).toEqual([expect.stringMatching(/^deny spec.dependsOn\[0\].name:/)]);
  });

  test.each([{ name: 'ledger' }, { namespace: 'other' }, { readyExpr: 'true' }])('admits %j', (entry) => {
    expect(check(entry)).toEqual([]);
  });
});
