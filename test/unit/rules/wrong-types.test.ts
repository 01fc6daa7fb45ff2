import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readSourceFile } from '../../../src/check/source-file.js';
import { buildTree } from '../../../src/check/tree.js';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { builtInRules } from '../../../src/engine/rules.js';
import { judgeFile } from '../../../src/engine/judge-repository.js';
import { judgeObject } from '../../../src/engine/run-rules.js';
import { kindOf } from '../../../src/flux/kinds.js';
import { damaged } from '../../support/damaged.js';
import { filesUnder } from '../../support/rule-page.js';

/** The files under the page's "Wrong" heading. */
function wrongExampleOf(id) {
  const files = filesUnder('Wrong', readFileSync(`docs/rules/${id}.md`, 'utf8'));
  return Object.entries(files).map(([path, text]) => readSourceFile({ path, text }));
}

/** Every copy of the files with one field of one manifest replaced. Markers and repeated keys stay. */
function* damagedCopies(files) {
  for (const [position, file] of files.entries()) {
    for (const [index, manifest] of file.manifests.entries()) {
      for (const value of damaged(manifest.value)) {
        yield files.with(position, { ...file, manifests: file.manifests.with(index, { ...manifest, value }) });
      }
    }
  }
}

function verdictsOn(files) {
  const tree = buildTree(files);
  const objects = files.flatMap(({ manifests }) => manifests.map(({ value }) => value)).filter(kindOf);
  const options = { needs: ['object', 'manifest', 'related', 'data'], related: tree.related };
  const requests = objects.map((object) => ({ kind: kindOf(object), namespace: 'shop', name: 'basket', object }));
  return [
    ...files.map((file) => judgeFile(file, tree, defaultPolicy)),
    ...requests.map((request) => judgeObject(request, defaultPolicy, options)),
  ];
}

// test/cluster/rule-pages.test.ts does the same for the rules on builds.
test.each(builtInRules.filter(({ needs }) => !['build', 'change', 'ignore'].includes(needs)))(
  'no rule throws on the example of $id with a field of a wrong type',
  ({ id }) => {
    const files = wrongExampleOf(id);
    // A file that does not parse has no field to replace.
    const copies = id === 'file-syntax' ? [files] : [...damagedCopies(files)];
    const verdicts = copies.flatMap(verdictsOn);
    expect(verdicts.flatMap(({ failures }) => failures)).toEqual([]);
    // The damaged copies still reach the page's own rule.
    expect(verdicts.flatMap(({ findings }) => findings.map(({ rule }) => rule))).toContain(id);
  },
);
