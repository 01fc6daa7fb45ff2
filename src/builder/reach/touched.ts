import { isDeepStrictEqual } from 'node:util';
import type { ClusterBuilder } from '../cluster/cluster.js';
import type { Part } from '../cluster/expander.js';
import type { Need } from '../cluster/maker.js';
import type { Outline } from '../cluster/outline.js';
import { isSame } from './differences.js';
import type { ChangedFiles } from './file-questions.js';

/** One side of a change, with the outlines of its parts. */
export class Side {
  private readonly outlines = new WeakMap<Part, { needs: readonly Need[]; outline: Promise<Outline> }>();

  constructor(readonly builder: ClusterBuilder) {}

  needsOf({ maker, definition }: Part): readonly Need[] {
    return maker.needs(definition, this.builder.known);
  }

  /** It is drawn again when a need changes. */
  outlineOf(part: Part, needs = this.needsOf(part)): Promise<Outline> {
    const last = this.outlines.get(part);
    if (last && isDeepStrictEqual(last.needs, needs)) return last.outline;
    const outline = part.maker.outline(part.definition, this.builder.known);
    this.outlines.set(part, { needs, outline });
    return outline;
  }
}

/** One Kustomization or release, as each side has it. */
export interface Pair {
  readonly key: string;
  readonly before: Part | undefined;
  readonly after: Part | undefined;
}

export function pairsOf(before: Side, after: Side): Pair[] {
  const [old, fresh] = [before, after].map(({ builder }) => new Map(builder.parts.map((part) => [part.key, part])));
  const keys = new Set([...(fresh?.keys() ?? []), ...(old?.keys() ?? [])]);
  return [...keys].map((key) => ({ key, before: old?.get(key), after: fresh?.get(key) }));
}

/** Whether its definition, an object that it needs or a file that it reads differs. If not, both sides make the same. */
export async function isTouched(
  { before, after }: Pair,
  [old, fresh]: readonly [Side, Side],
  changed: ChangedFiles,
): Promise<boolean> {
  if (!before || !after || !isSame(before.definition, after.definition)) return true;
  const needs = fresh.needsOf(after);
  if (!isDeepStrictEqual(old.needsOf(before), needs)) return true;
  const outline = await fresh.outlineOf(after, needs);
  if (changed.hasAnyOf(outline.files)) return true;
  if (outline.stop?.mayHideFiles) return changed.paths.size > 0;
  if (!outline.stop && !changed.hasRemovals && !needs.some(({ namesPaths }) => namesPaths)) return false;
  const oldOutline = await old.outlineOf(before, needs);
  return changed.hasAnyOf(oldOutline.files) || oldOutline.stop?.reason !== outline.stop?.reason;
}
