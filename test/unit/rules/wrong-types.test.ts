import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { judgeObject } from '../../../src/engine/run-rules.js';
import { kindOf } from '../../../src/flux/kinds.js';
import { indexRelated } from '../../../src/model/related.js';

const WRONG = [null, 0, true, '', 'a\nb', [], [null], {}, { toString: 1, name: [] }];

/** Every copy of the value with one field replaced. */
function* damaged(value) {
  yield* WRONG;
  if (typeof value !== 'object' || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    for (const wrong of damaged(child))
      yield Array.isArray(value) ? value.with(key, wrong) : { ...value, [key]: wrong };
  }
}

test.each(readdirSync('docs/rules'))('no rule throws on the example of %s with a field of a wrong type', (page) => {
  const [, text] = /^```yaml.*?\n(.*?)^```$/ms.exec(readFileSync(`docs/rules/${page}`, 'utf8'));
  for (const objects of damaged(parseAllDocuments(text).map((document) => document.toJS()))) {
    if (!Array.isArray(objects)) continue;
    const options = { needs: ['object', 'manifest', 'related', 'data'], related: indexRelated(objects) };
    for (const object of objects.filter(kindOf)) {
      const request = { kind: kindOf(object), namespace: 'shop', name: 'basket', object };
      expect(judgeObject(request, defaultPolicy, options).failures).toEqual([]);
    }
  }
});
