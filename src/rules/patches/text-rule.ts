import type { Fault } from '../../model/finding.js';
import type { ObjectRule } from '../../model/rule.js';
import type { Subject } from '../../model/subject.js';
import type { Cause } from '../../syntax/patch/problem.js';
import { entriesOf, type Entry, PATCHED_KINDS, patchField } from './entries.js';
import { type Inspection, MAX_NOTES, type Note, type PlacedNote, Reading } from './reading.js';

interface TextRule extends Pick<ObjectRule, 'id' | 'summary' | 'severity'> {
  /** For a rule that asks whether the target selects only built-in kinds; the others are told that it does not. */
  readonly dependsOnKind?: true;
  readonly inspect: (reading: Reading, note: (note: Note) => void, isBuiltIn: boolean) => void;
}

/** A rule that looks at the text of each patch. */
export function patchTextRule({ dependsOnKind, inspect, ...described }: TextRule): ObjectRule {
  const onAnyKind: Inspection = (reading, note) => inspect(reading, note, false);
  const onBuiltIn: Inspection | undefined = dependsOnKind && ((reading, note) => inspect(reading, note, true));
  return { ...described, kinds: PATCHED_KINDS, check: (subject) => textFaults(subject, onAnyKind, onBuiltIn) };
}

/** Runs an inspection over each patch's text, or recalls what it found there before. */
export function textFaults(subject: Subject, onAnyKind: Inspection, onBuiltIn?: Inspection): Fault[] {
  const { bounds } = subject;
  const faults: Fault[] = [];
  for (const entry of entriesOf(subject)) {
    const inspect = onBuiltIn && entry.isForBuiltIn ? onBuiltIn : onAnyKind;
    const { notes, hasMore } = entry.reading.notesOf(inspect, bounds.capOf(MAX_NOTES));
    if (hasMore) bounds.note(patchField(entry), `${MAX_NOTES} faults of a kind`);
    for (const note of notes) faults.push(faultIn(entry, note));
  }
  return faults;
}

/** The older lists hold objects, so a position in the text that was made of them means nothing to the author. */
function faultIn(entry: Entry, note: PlacedNote): Fault {
  const field = patchField(entry);
  if (entry.list === 'patches') return { ...note, field };
  const { message, evidence, doubtful, line = 1 } = note;
  return { field: entry.list === 'patchesJson6902' ? [...field, line - 1] : field, message, evidence, doubtful };
}

/** Reports why a patch cannot be loaded, for one cause. */
export function loadProblems(wanted: Cause): Inspection {
  return ({ patch }, note) => {
    for (const { cause, offset, message } of patch.problems) if (cause === wanted) note({ offset, message });
  };
}
