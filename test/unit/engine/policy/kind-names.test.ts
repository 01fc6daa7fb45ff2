import { expect, test } from 'vitest';
import { namesType } from '../../../../src/engine/policy/kind-names.js';
import { parsePolicy } from '../../../../src/engine/policy/parse.js';
import { builtKindsOf } from '../../../../src/model/rule.js';

const ruleOn = (kinds) =>
  parsePolicy(`customRules: [{id: x, expression: 'true', kinds: [${kinds}]}]`, 'p.yaml').rules.at(-1);

test('a rule parts its kinds into those that admission reviews and the others', () => {
  const rule = ruleOn('Bucket, HelmRelease.helm.toolkit.fluxcd.io, Service, Alert, Certificate.cert-manager.io');
  expect(rule.kinds).toEqual(['Bucket', 'HelmRelease']);
  expect(builtKindsOf(rule)).toEqual(['Service', 'Alert', 'Certificate.cert-manager.io']);
});

test.each([
  ['Deploymnet', 'write "Deployment"'],
  ['deployment', 'write "Deployment"'],
  ['Deployment.app', 'write "Deployment"'],
  ['Deployment.v1.apps', 'write "Deployment"'],
  ['Deployments.apps', 'apps has no Deployments; write "Deployment"'],
  ['Deployment.batch', 'batch has no Deployment'],
  ['ExternalSecret', 'Kind.group'],
  ['ExternalSecret.external-secrets.io/v1', 'Kind.group'],
  ['7', 'Kind.group'],
])('%s could match nothing, so it does not load', (written, advice) => {
  expect(() => ruleOn(written)).toThrow(/^p\.yaml:1:51: customRules\[0\]\.kinds\[0\]: /);
  expect(() => ruleOn(written)).toThrow(advice);
});

test.each([
  ['Service', '', true],
  ['Service', 'serving.knative.dev', false],
  ['Service.serving.knative.dev', 'serving.knative.dev', true],
  ['Service.serving.knative.dev', '', false],
])('%s for a Service of the group "%s": %s', (written, group, expected) => {
  expect(namesType(written, { kind: 'Service', group })).toBe(expected);
});
