import { isDeepStrictEqual } from 'node:util';
import type { Build } from '../../model/build.js';
import type { Standing } from '../../model/standing.js';
import type { Variation } from '../../model/variation.js';
import type { Part } from './expander.js';
import type { Known } from './known.js';
import type { Expansion, Need } from './maker.js';

/** A cluster as it is after a change of which it holds some part back. */
export interface Outcome {
  readonly build: Build;
  /** As a cluster's `vary`. `standing` is what it keeps of the base under the same variation. */
  vary(variation: Variation, releases: ReadonlySet<string> | undefined, standing: Standing): Promise<Build>;
}

/** A part that is about to be expanded once more. */
interface Turn {
  readonly part: Part;
  readonly needs: readonly Need[];
  readonly known: Known;
}

export function hasSameInputs(original: Part, { part, needs, known }: Turn): boolean {
  const takesOver = known.standing?.carriedOverBy(part.definition) !== undefined;
  return part.definition === original.definition && isDeepStrictEqual(needs, original.needs) && !takesOver;
}

/** `written` and `old` are the same part on the two sides. One that neither has built is not touched by the change. */
export async function expandAsStored(
  turn: Turn & { readonly written: Part | undefined; readonly old: Part | undefined },
): Promise<Expansion | undefined> {
  const { part, known, written, old } = turn;
  const { maker, definition } = part;
  const original = written ?? old;
  if (original && !original.expansion) return undefined;
  if (old?.expansion && known.standing?.hasOldFiles(definition)) {
    // A Kustomization leaves nothing to chance, so this only keeps its files.
    const expansion = await old.expansion.vary(definition, known, { of: 'chance' });
    return { ...expansion, reads: ({ of }) => of === 'secrets' };
  }
  return written && hasSameInputs(written, turn) ? written.expansion : maker.expand(definition, known);
}

/** With its objects as the cluster holds them. */
export function asStored(expansion: Expansion | undefined, standing: Standing | undefined): Expansion | undefined {
  if (!expansion || !standing) return expansion;
  const kustomization = expansion.kustomization && standing.storedKustomization(expansion.kustomization);
  const release = expansion.release && standing.storedRelease(expansion.release);
  if (kustomization === expansion.kustomization && release === expansion.release) return expansion;
  return { ...expansion, kustomization, release, objects: (kustomization ?? release ?? expansion).objects };
}
