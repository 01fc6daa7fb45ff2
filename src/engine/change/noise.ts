import { isUtf8 } from 'node:buffer';
import type { Build, BuiltObject } from '../../model/build.js';
import { type FieldChange, fieldChanges } from '../../syntax/field-changes.js';
import type { Json } from '../../syntax/json.js';
import { Side } from './sides.js';

// Each is one word, since a part of it may be the same twice and still be no edit: a key's header, a time's date.
const PEM = /-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----/;
const TIME = /\d[\d:.TZ+ -]*\d/;
const WORD = new RegExp(`${PEM.source}|(?:${TIME.source}|[\\w+/-])+`, 'g');
const BASE64 = /^(?:[A-Za-z\d+/]{4})+(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

/** What differs between two renders of one side: random passwords, certificates, times. */
export class Noise {
  private readonly again: { readonly before?: Side; readonly after?: Side };

  constructor([before, after]: readonly Build[]) {
    this.again = { before: before && new Side(before), after: after && new Side(after) };
  }

  /** The changes that are more than noise. */
  edits(changes: readonly FieldChange[], before: BuiltObject, after: BuiltObject): FieldChange[] {
    const [old, fresh] = [this.noiseIn(before, 'before'), this.noiseIn(after, 'after')];
    return changes.filter(({ name, ...change }) => {
      if (!old.has(name) && !fresh.has(name)) return true;
      const renders = [change.before, old.has(name) ? old.get(name) : change.before];
      const otherRenders = [change.after, fresh.has(name) ? fresh.get(name) : change.after];
      return hasOwnWord(renders, otherRenders) || hasOwnWord(otherRenders, renders);
    });
  }

  /** Its name is random. */
  comesAndGoes(object: BuiltObject, side: 'before' | 'after'): boolean {
    const again = this.again[side];
    return again !== undefined && !again.object(object) && !again.unbuiltAbove(object);
  }

  /** The second render's value of each field that differs. */
  private noiseIn(object: BuiltObject, side: 'before' | 'after'): Map<string, Json | undefined> {
    const again = this.again[side]?.object(object);
    return new Map(fieldChanges(object.value, (again ?? object).value).map(({ name, after }) => [name, after]));
  }
}

/** Whether both renders of one side have a word more often than either render of the other side has it. */
function hasOwnWord(renders: readonly (Json | undefined)[], others: readonly (Json | undefined)[]): boolean {
  const [first = new Map<string, number>(), ...rest] = renders.map(wordsOf);
  const otherWords = others.map(wordsOf);
  return [...first].some(([word, count]) => {
    const steady = Math.min(count, ...rest.map((words) => words.get(word) ?? 0));
    return otherWords.every((words) => (words.get(word) ?? 0) < steady);
  });
}

function wordsOf(value: Json | undefined): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of textOf(value).match(WORD) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** A Secret holds its text in base64. */
function textOf(value: Json | undefined): string {
  if (typeof value !== 'string') return JSON.stringify(value ?? null).replaceAll('\\n', '\n');
  const bytes = BASE64.test(value) ? Buffer.from(value, 'base64') : undefined;
  return bytes && isUtf8(bytes) ? bytes.toString() : value;
}
