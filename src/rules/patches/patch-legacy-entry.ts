import type { ObjectRule } from '../../model/rule.js';
import { entriesOf, type Entry, PATCHED_KINDS, patchField, kustomizeInputOf } from './entries.js';

export const patchLegacyEntry: ObjectRule = {
  id: 'patch-legacy-entry',
  summary: 'An entry of patchesJson6902 or patchesStrategicMerge must hold a patch of that type',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  *check(subject) {
    const sectionOf = ({ field }: Entry): string => field.slice(0, -1).join();
    const merges = entriesOf(subject).filter(({ list }) => list === 'patchesStrategicMerge');
    const filled = new Set(merges.filter(({ reading }) => reading.patch.type !== 'empty').map(sectionOf));

    for (const entry of entriesOf(subject)) {
      const { list, field, text, reading } = entry;
      if (list === 'patchesJson6902' && reading.patch.type === 'empty') {
        yield { field: patchField(entry), message: 'the list of operations is empty; add one, or remove the entry' };
      }
      if (list !== 'patchesStrategicMerge') continue;
      if (!filled.has(sectionOf(entry))) {
        // One that was not read may hold the patch that kustomize wants.
        const doubtful = subject.fromFile || kustomizeInputOf(subject).skipped.length > 0;
        yield { field, message: 'the list holds only empty patches; write one, or remove the list', doubtful };
      } else if (reading.patch.type === 'json6902') {
        yield { field, message: 'a strategic merge patch is a map; move a list to patches', evidence: text };
      }
    }
  },
};
