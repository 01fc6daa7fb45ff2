import { expect, test } from 'vitest';
import { chart, RELEASE_FILE, releaseOf } from '../../support/charts.js';
import { checkRepository } from '../../support/repository.js';
import { APPS_FILE, deployment, findingsIn, kustomization } from '../../support/small-fleet.js';

test('points at the value from which a chart makes it', async () => {
  const files = { [RELEASE_FILE]: releaseOf({ values: { image: { tag: '1.0.0+b1' } } }), ...chart() };
  const { findings, lineOf } = await checkRepository(files);
  expect(findings).toMatchObject([{ rule: 'image-invalid', severity: 'warn', file: RELEASE_FILE }]);
  expect(lineOf(findings[0])).toContain('1.0.0+b1');
});

test('passes over an unknown digest, and a blank that a trigger fills in', async () => {
  const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'outside', optional: true }] };
  const objects = [deployment('a', { image: 'app@${DIGEST}' }), deployment('b', { image: ' ' })];
  const findings = await findingsIn({ [APPS_FILE]: kustomization('apps', { postBuild }), 'apps/all.yaml': objects });
  expect(findings.filter((finding) => finding.includes('image-invalid'))).toEqual([]);
});
