import { expect, test } from 'vitest';
import { patched, release, reporterFor } from '../../support/patch-review.js';

const report = reporterFor('patch-is-file-name');

test.each([
  ...[
    'scale.yaml',
    './a/b.yml\n',
    '../patch',
    'ops.json',
    'path: scale.yaml',
    '- scale.yaml',
    'https://example.com/a.yaml',
  ].map((name) => [name, patched(name), /^deny:1: .*cannot name a file/]),
  ['a file in patchesStrategicMerge', release({ patchesStrategicMerge: ['scale.yaml'] }, 'v2beta2'), /^deny: /],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a value that is a file name', patched('- {op: add, path: /a, value: a.yaml}')],
  ['other text', patched('scale it')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
