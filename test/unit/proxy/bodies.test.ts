import fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { describe, expect, test } from 'vitest';
import { addToMergePatch, jsonPatchFor } from '../../../src/proxy/stamped-body.js';
import { fluxUpgradesUnaided } from '../../../src/proxy/unaided-upgrade.js';
import { readJson, readYaml, writeJson } from '../../../src/proxy/verbatim.js';

test('any JSON is written back with the same meaning', () => {
  const roundTrip = (text) => JSON.parse(writeJson(readJson(Buffer.from(text))).toString());
  fc.assert(
    fc.property(fc.json({ stringUnit: 'binary' }), (text) => void expect(roundTrip(text)).toEqual(JSON.parse(text))),
    { seed: 8 },
  );
});

test('numbers are written back as they came, also after megabytes of escapes', () => {
  const text = `{"a": ${JSON.stringify('"\n'.repeat(700_000))},"b": [9007199254740993,1.0,-1E+400]}`;
  expect(writeJson(readJson(Buffer.from(text))).toString() === text).toBe(true);
});

test('YAML keeps what parsers disagree on, and loses its aliases', () => {
  const written = writeJson(readYaml(Buffer.from('on: &a [yes, "yes", 0755, !!str 1, a b]\nb: *a\nc:\n')));
  expect(written.toString()).toBe('{on: [yes,"yes",0755,"1","a b"],"b": [yes,"yes",0755,"1","a b"],"c": null}');
});

describe('a stamp inside a list', () => {
  const change = { field: ['spec', 'valuesFrom', 1, 'name'], value: 'pinned' };
  const stamped = { spec: { valuesFrom: [{ name: 'a' }, { name: 'pinned' }] } };

  test('takes the whole list into a merge patch', () => {
    const patch = { spec: { suspend: true } };
    addToMergePatch(patch, change, stamped, {});
    expect(patch).toEqual({ spec: { suspend: true, ...stamped.spec } });
  });

  test('replaces its entry by a JSON patch', () => {
    const before = { spec: { valuesFrom: [{ name: 'a' }, { name: 'b' }] } };
    expect(jsonPatch.applyPatch(before, jsonPatchFor([change], stamped)).newDocument).toEqual(stamped);
  });
});

const RECONCILING = [{ type: 'Reconciling', status: 'True' }];
test.each([
  ['0.37', 'v2beta2', { observedGeneration: 1 }, {}, false],
  ['0.37 with new values', 'v2beta2', { observedGeneration: 1 }, { values: { a: 1 } }, true],
  ['1.0 at rest', 'v2', { observedGeneration: 1 }, {}, true],
  ['1.0 through the beta API', 'v2beta2', { observedGeneration: 1, observedPostRenderersDigest: 'x' }, {}, true],
  ['1.0 at work', 'v2', { observedGeneration: 1, conditions: RECONCILING }, {}, false],
  ['1.5 at work', 'v2', { conditions: RECONCILING, history: [{ version: 1, action: 'install' }] }, {}, true],
  ['that has not answered yet', 'v2', { observedGeneration: -1 }, {}, false],
])('whether helm-controller %s upgrades unaided', (_, version, status, spec, expected) => {
  const old = {
    apiVersion: `helm.toolkit.fluxcd.io/${version}`,
    kind: 'HelmRelease',
    metadata: { generation: 1 },
    status,
  };
  expect(fluxUpgradesUnaided({ old, result: { ...old, spec } })).toBe(expected);
});
