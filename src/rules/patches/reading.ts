import { LRUCache } from 'lru-cache';
import type { Fault } from '../../model/finding.js';
import { type MergedPair, mergedPairsOf } from '../../syntax/patch/merge-walk.js';
import { type Pointer, pointersOf } from '../../syntax/patch/pointers.js';
import { type Patch, readPatch } from '../../syntax/patch/read-patch.js';
import { LineIndex } from '../../syntax/text-position.js';

/** A fault in a patch's text. */
export interface Note extends Pick<Fault, 'message' | 'evidence' | 'doubtful'> {
  readonly offset: number;
}

/** Must depend on nothing but the reading, since its notes are kept. */
export type Inspection = (reading: Reading, note: (note: Note) => void) => void;

export type PlacedNote = Omit<Fault, 'field'>;

interface Notes {
  readonly notes: readonly PlacedNote[];
  readonly hasMore: boolean;
}

// More than anyone reads in one patch, and it bounds what the cache holds.
export const MAX_NOTES = 100;
const MAX_EVIDENCE_LENGTH = 300;
// Costs are in characters of plain text. What aliases stand for may be all entries.
const COST_PER_ENTRY = 40;
const COST_PER_ALIASED_CHARACTER = 12;
const COST_PER_POINTER_STEP = 6;
const NONE: Notes = { notes: [], hasMore: false };

const VARIABLE = /\$\{(?:[^{}\n]|\{[^{}\n]{0,200}\}){0,200}\}/g;
const VARIABLE_AS_LINE = /^[ \t-]*\$\{[^\n]{0,200}\}[ \t\r]*$/m;

/** One patch text, read once, with what each rule has found in it. */
export class Reading {
  readonly patch: Patch;
  readonly pointers: readonly Pointer[];
  readonly mergedPairs: readonly MergedPair[];
  readonly cost: number;
  private readonly notes = new Map<Inspection, Notes>();
  private lines: LineIndex | undefined;

  constructor(
    private readonly source: string,
    /** Whether kustomize applies it by a target, which changes how it merges. */
    readonly targeted: boolean,
    /** Whether Flux may yet substitute a `${VAR}` in it. */
    readonly hasVariables: boolean,
  ) {
    // Digits are a valid value in JSON and YAML alike, and keep every position.
    this.patch = readPatch(hasVariables ? source.replace(VARIABLE, ({ length }) => '1'.repeat(length)) : source);
    this.pointers = pointersOf(this.patch.operations);
    this.mergedPairs = mergedPairsOf(this.patch.objects, targeted);
    const { extent, documents } = this.patch;
    this.cost =
      source.length +
      extent.entries * COST_PER_ENTRY +
      (documents.length > 0 ? extent.aliasedLength * COST_PER_ALIASED_CHARACTER : 0) +
      this.pointers.reduce((sum, { steps }) => sum + steps.length * COST_PER_POINTER_STEP, 0);
  }

  /** `most` is MAX_NOTES, or Infinity. */
  notesOf(inspect: Inspection, most: number): Notes {
    const known = this.notes.get(inspect);
    if (known && (!known.hasMore || most === MAX_NOTES)) return known;
    const found: Note[] = [];
    inspect(this, (note) => found.length <= most && found.push(note));
    const result =
      found.length === 0 ? NONE : { notes: this.place(found.slice(0, most)), hasMore: found.length > most };
    if (result.notes.length <= MAX_NOTES) this.notes.set(inspect, result);
    return result;
  }

  private place(notes: readonly Note[]): readonly PlacedNote[] {
    // A variable that is a whole line may bring the structure that is missing.
    if (this.hasVariables && this.patch.type === 'unloaded' && VARIABLE_AS_LINE.test(this.source)) return [];
    this.lines ??= new LineIndex(this.source.replaceAll('\r\n', '\n'));
    const { lines } = this;
    // A patch in JSON may have all its faults on one long line.
    const variableLines = new Map<number, boolean>();
    return notes.flatMap(({ offset, message, evidence, doubtful }) => {
      const { line, column } = lines.positionOf(offset);
      const text = lines.lineAt(line);
      if (!variableLines.has(line)) variableLines.set(line, this.hasVariables && text.includes('${'));
      if (variableLines.get(line)) return [];
      const offending = (evidence ?? text.trim()).slice(0, MAX_EVIDENCE_LENGTH);
      return [{ message, line, column, evidence: `${message}\n${offending}`, ...(doubtful && { doubtful }) }];
    });
  }
}

// By cost; a reading takes about 10 bytes of memory for each unit.
const readings = new LRUCache<string, Reading>({
  max: 2000,
  maxSize: 4_000_000,
  sizeCalculation: ({ cost }) => cost + 1,
});

// In a long list of objects, most texts come once. Readings that are kept for a while and then dropped cost the
// garbage collector more than making them did, so one is kept only when its text comes again.
const metOnce = new LRUCache<string, true>({
  max: 2000,
  maxSize: 1_000_000,
  sizeCalculation: (_, text) => text.length + 1,
});

export function readingOf(text: string, { targeted, fromFile }: { targeted: boolean; fromFile: boolean }): Reading {
  const hasVariables = fromFile && text.includes('${');
  const known = readings.get(text);
  if (known?.targeted === targeted && known.hasVariables === hasVariables) return known;

  const reading = new Reading(text, targeted, hasVariables);
  if (metOnce.has(text)) readings.set(text, reading);
  else metOnce.set(text, true);
  return reading;
}
