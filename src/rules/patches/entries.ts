import { isBetaVersion, type Kind } from '../../flux/kinds.js';
import { kustomizeSectionsOf } from '../../flux/patches.js';
import { shape, text } from '../../flux/view.js';
import type { Fault } from '../../model/finding.js';
import type { Subject } from '../../model/subject.js';
import { type FieldPath, isObject, type Json, type JsonObject } from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import { MAX_PATCH_LENGTH } from '../../syntax/patch/read-patch.js';
import { compileCost, MAX_PATTERN_COST } from '../../syntax/patch/target-pattern.js';
import { selectsOnlyBuiltIn } from './built-in-kinds.js';
import { type Reading, readingOf } from './reading.js';
import { PATTERN_KEYS, readTarget, SELECTOR_KEYS, type Target } from './target.js';

export const PATCHED_KINDS: readonly Kind[] = ['HelmRelease', 'Kustomization'];

type PatchList = 'patches' | 'patchesJson6902' | 'patchesStrategicMerge';

export interface Entry {
  readonly list: PatchList;
  readonly field: FieldPath;
  readonly text: string;
  readonly target: Target | undefined;
  /** The target selects only built-in kinds. */
  readonly isForBuiltIn: boolean;
  readonly reading: Reading;
}

export const asImage = shape({ name: text, newName: text, newTag: text, digest: text }).view;

/** What an object asks of kustomize, as far as the limits let it be checked. */
export interface KustomizeInput {
  readonly entries: Entry[];
  readonly images: { field: FieldPath; image: JsonObject }[];
  readonly skipped: Fault[];
}

// In characters of patch text, to which patterns and entries are converted. etcd stores no object over 1.5 MiB.
const MAX_OBJECT_COST = 1024 * 1024;
const COST_PER_ENTRY = 600;
const COST_PER_SELECTOR_CHARACTER = 8;
const OVER_BUDGET = 'this object has more patch text than fluxgate checks, so this entry and the rest are skipped';

const readKustomizeInput = (subject: Subject): KustomizeInput => new InputReader(subject).read();

export function kustomizeInputOf(subject: Subject): KustomizeInput {
  return subject.once(readKustomizeInput);
}

export function entriesOf(subject: Subject): readonly Entry[] {
  return kustomizeInputOf(subject).entries;
}

/** The beta APIs also have the two lists that `patches` replaced. */
export function patchListsOf(object: JsonObject): readonly PatchList[] {
  return isBetaVersion(object) ? ['patches', 'patchesJson6902', 'patchesStrategicMerge'] : ['patches'];
}

export function patchField({ list, field }: Pick<Entry, 'list' | 'field'>): FieldPath {
  return list === 'patchesStrategicMerge' ? field : [...field, 'patch'];
}

class InputReader {
  private readonly input: KustomizeInput = { entries: [], images: [], skipped: [] };
  private cost = 0;

  constructor(private readonly subject: Subject) {}

  read(): KustomizeInput {
    const { kind, object } = this.subject;
    const lists = [...patchListsOf(object), 'images' as const];
    for (const { field: sectionField, section } of kustomizeSectionsOf(kind, object)) {
      for (const list of lists) {
        const items = section[list];
        if (!Array.isArray(items)) continue;
        for (const [index, item] of items.entries()) {
          const field = [...sectionField, list, index];
          this.cost += COST_PER_ENTRY;
          const fits = list === 'images' ? this.addImage(field, item) : this.addPatch(list, field, item);
          if (fits && this.cost <= MAX_OBJECT_COST) continue;
          this.input.skipped.push({ field, message: `${OVER_BUDGET}; split it up` });
          return this.input;
        }
      }
    }
    return this.input;
  }

  private addImage(field: FieldPath, image: Json): boolean {
    if (!isObject(image) || !this.affords([...field, 'name'], asImage(image).name ?? '')) return true;
    if (this.cost > MAX_OBJECT_COST) return false;
    this.input.images.push({ field, image });
    return true;
  }

  private addPatch(list: PatchList, field: FieldPath, item: Json): boolean {
    if (this.cost > MAX_OBJECT_COST) return false;
    const fromFile = this.subject.fromFile;
    const text = this.textOf(list, field, item);
    if (text === undefined || (fromFile && /^"?ENC\[|"ENC\[AES/.test(text))) return true;

    const target = list !== 'patchesStrategicMerge' && isObject(item) ? readTarget(item.target, fromFile) : undefined;
    if (target) this.chargeFor(field, target);
    if (text.length > MAX_PATCH_LENGTH) {
      const message = `the patch is longer than ${MAX_PATCH_LENGTH / 1024} KiB, so it is not checked; split it up`;
      this.input.skipped.push({ field: patchField({ list, field }), message });
      return true;
    }
    if (this.cost + text.length > MAX_OBJECT_COST) return false;

    const targeted = target !== undefined || list === 'patchesStrategicMerge';
    const reading = readingOf(text, { targeted, fromFile });
    this.cost += reading.cost;
    if (this.cost > MAX_OBJECT_COST) return false;
    this.input.entries.push({ list, field, text, target, isForBuiltIn: selectsOnlyBuiltIn(target), reading });
    return true;
  }

  /** As Flux hands it to kustomize. Undefined for a type that the API server refuses. */
  private textOf(list: PatchList, field: FieldPath, item: Json): string | undefined {
    const patch = isObject(item) ? (item.patch ?? '') : undefined;
    if (list === 'patches') return typeof patch === 'string' ? patch : undefined;
    try {
      if (list === 'patchesStrategicMerge') return item === null ? undefined : jsonText(item);
      // One operation a line, so that a line number gives its index.
      return Array.isArray(patch) ? `[${patch.map((operation) => jsonText(operation)).join(',\n')}]` : undefined;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.cost += MAX_PATCH_LENGTH;
      this.input.skipped.push({ field, message: 'the patch nests too deeply, so it is not checked; flatten it' });
      return undefined;
    }
  }

  private chargeFor(field: FieldPath, target: Target): void {
    for (const key of PATTERN_KEYS) {
      const pattern = target[key];
      if (pattern === undefined || this.affords([...field, 'target', key], pattern)) continue;
      target[key] = undefined;
      target.partial = true;
    }
    for (const key of SELECTOR_KEYS) this.cost += (target[key]?.length ?? 0) * COST_PER_SELECTOR_CHARACTER;
  }

  private affords(field: FieldPath, pattern: string): boolean {
    const cost = compileCost(pattern);
    if (cost <= MAX_PATTERN_COST) {
      this.cost += cost;
      return true;
    }
    this.cost += Math.min(pattern.length, MAX_PATTERN_COST);
    const message = 'the expression is too large, so it is not checked; shorten it, or repeat less';
    this.input.skipped.push({ field, message });
    return false;
  }
}
