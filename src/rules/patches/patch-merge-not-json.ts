import type { YamlNode } from '../../syntax/go-yaml/nodes.js';
import { contradictsTag, isInfinite, scalarType } from '../../syntax/go-yaml/scalar-type.js';
import { isMetadata, type MergedPair } from '../../syntax/patch/merge-walk.js';
import type { Note } from './reading.js';
import { patchTextRule } from './text-rule.js';
import { quote } from './wording.js';

export const patchMergeNotJson = patchTextRule({
  id: 'patch-merge-not-json',
  summary: 'What a strategic merge patch adds must have a JSON form',
  severity: 'deny',
  inspect({ mergedPairs }, note) {
    for (const pair of mergedPairs) {
      checkKey(pair, note);
      for (const node of pair.value.type === 'list' ? pair.value.items : [pair.value]) checkValue(node, pair, note);
    }
  },
});

function checkKey({ key, parent, certain }: MergedPair, note: (note: Note) => void): void {
  if (key.type === 'list' || (key.type === 'scalar' && key.value === '')) {
    note({ offset: key.start, message: 'a key is empty or a list; write a name', doubtful: !certain });
  } else if (key.type === 'scalar' && parent && scalarType(key, 'go-yaml-v3') !== 'string') {
    // It works where the object has the same key in quotes already.
    const message = `the key ${quote(key.value)} is not a string, which fails the build; quote it`;
    note({ offset: key.start, message, doubtful: true });
  }
}

function checkValue(node: YamlNode, { value, parent, certain }: MergedPair, note: (note: Note) => void): void {
  if (node.type !== 'scalar') return;
  // kustomize writes the kind, name, labels and annotations anew, as strings.
  const isRewritten = !parent || isMetadata(parent) || isMetadata(parent.parent);
  if (contradictsTag(node)) {
    const message = `the value does not fit its tag ${node.tag}; remove the tag`;
    note({ offset: node.start, message, doubtful: !certain || node !== value || isRewritten });
  } else if (!isRewritten && isInfinite(node)) {
    note({ offset: node.start, message: 'JSON has no .inf or .nan; quote the value', doubtful: true });
  }
}
