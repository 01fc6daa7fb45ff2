import { expect, test } from 'vitest';
import { check } from '../../../src/check/check.js';
import { readInputs } from '../../../src/check/inputs.js';
import { defaultPolicy } from '../../../src/engine/policy/default.js';

test.each([
  ['escaped-apostrophe.yaml', []],
  ['custom-resource-template.yaml', []],
  ['drift-ignore.yaml', Array(3).fill('warn drift-ignore-path')],
  ['flux29-fields.yaml', ['deny drift-ignore-path']],
  ['broken-kustomization', ['deny file-syntax']],
  ['include-chartversion.yaml', ['warn include-not-followed']],
  ['image-deadlock', ['warn image-policy-deadlock']],
])('%s gives %j', async (name, expected) => {
  const { findings, failures } = await check(readInputs([`test/cases/findings/${name}`]), defaultPolicy);
  expect(findings.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(expected);
  expect(failures).toEqual([]);
});
