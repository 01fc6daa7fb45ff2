import { describe, expect, test } from 'vitest';
import { CEL, NO_CEL } from '../../support/flux-expressions.js';
import { findings, kustomization, release } from '../../support/rules.js';

describe.each([release, kustomization])('kind %#', (make) => {
  const check = (text) =>
    findings(
      'expression-syntax',
      make({ dependsOn: [{ name: 'ledger', readyExpr: text }], healthCheckExprs: [{ current: 'true', failed: text }] }),
    );

  test.each(NO_CEL)('denies %j', (text) => {
    expect(check(text)).toEqual([
      expect.stringMatching(/^deny spec.dependsOn\[0\].readyExpr:/),
      expect.stringMatching(/^deny spec.healthCheckExprs\[0\].failed:/),
    ]);
  });

  test.each([...CEL, ''])('admits %j', (text) => expect(check(text)).toEqual([]));
});
