import { readFileSync } from 'node:fs';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { builtInRules } from '../../src/engine/rules.js';
import { judgeObject } from '../../src/engine/run-rules.js';

const casesFile = (name) => readFileSync(new URL(`../cases/patches/${name}`, import.meta.url), 'utf8');

export const patchRules = builtInRules.filter(({ id }) =>
  /^(patch-|images-entry|postrenderer-|marker-inside)/.test(id),
);

export const RENDERED = casesFile('rendered.yaml');
export const PATCH_CASES = casesFile('cases.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

export const WEB = { kind: 'Deployment', name: 'web' };
export const SCALE = '- op: replace\n  path: /spec/replicas\n  value: 3\n';
export const WEB_HEADER = 'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n';

export function release(kustomize, version = 'v2') {
  return {
    apiVersion: `helm.toolkit.fluxcd.io/${version}`,
    kind: 'HelmRelease',
    metadata: { name: 'web', namespace: 'shop' },
    spec: { postRenderers: [{ kustomize }] },
  };
}

export function kustomization(spec, version = 'v1') {
  return { ...release({}), apiVersion: `kustomize.toolkit.fluxcd.io/${version}`, kind: 'Kustomization', spec };
}

/** A HelmRelease with one patch. A target of null leaves it out. */
export const patched = (patch, target = WEB) => release({ patches: [{ patch, target: target ?? undefined }] });

/** The findings of all patch rules. A rule that throws fails the test. */
export function patchFindings(object, { oldObject, fromFile } = {}) {
  const request = { kind: object.kind, namespace: 'shop', name: 'web', object, oldObject };
  const { findings, failures } = judgeObject(request, { ...defaultPolicy, rules: patchRules }, { fromFile });
  if (failures.length > 0) throw failures[0].error;
  return findings;
}

/** For one rule: its findings as `severity:line: message`, one a line. */
export function reporterFor(id) {
  return (object, options) =>
    patchFindings(object, options)
      .filter(({ rule }) => rule === id)
      .map(({ severity, line, message }) => `${severity}${line === undefined ? '' : `:${line}`}: ${message}`)
      .join('\n');
}
