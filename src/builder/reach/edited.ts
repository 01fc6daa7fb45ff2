import { typeOf } from '../../model/applied.js';
import { type BuiltObject, holdsPlaceholder, type Unchecked } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { once } from '../../syntax/memoize.js';
import { schemaGroupOf } from '../api/gather.js';
import type { ClusterBuilder } from '../cluster/cluster.js';
import type { Part } from '../cluster/expander.js';
import type { ChangedFiles } from './file-questions.js';
import type { Reach } from './reach.js';

// What a change answers for. A repair makes all below it differ from the base, but only some of that is its doing.

export interface Edited {
  /** As `KIND/NAMESPACE/NAME`. Of those that a repair brings to light, it tells only for the ones that are not built whole. */
  readonly parts: ReadonlySet<string>;
  hasGap(gap: Unchecked): boolean;
}

export async function editedBy(
  { touched, differences }: Reach,
  [before, after]: readonly [ClusterBuilder, ClusterBuilder],
  changed: ChangedFiles,
): Promise<Edited> {
  const [old, fresh] = [byKey(before), byKey(after)];
  const madeNothing = (part: Part | undefined): boolean => {
    const counterpart = part && old.get(part.key);
    return counterpart ? isEmpty(counterpart) : part !== undefined && madeNothing(part.parent);
  };
  const isInChangedFile = (object: BuiltObject): boolean => {
    const { file } = object.rendering?.release.definition ?? object;
    return file !== undefined && changed.hasAnyOf([file]);
  };
  const written = differences.flatMap((difference) => difference.after ?? []);
  const hasAny = (isMeant: (object: BuiltObject) => boolean): boolean =>
    written.some((one) => isMeant(one) && (!madeNothing(fresh.get(makerOf(one))) || isInChangedFile(one)));
  const hasChangedInput = async ({ key, definition, maker, needs = [] }: Part): Promise<boolean> => {
    const inputs = new Set([key, ...needs.map(({ id }) => formatId(id))]);
    if (hasAny(({ value }) => inputs.has(formatId(idOf(value))))) return true;
    return changed.hasAnyOf((await maker.outline(definition, after.known)).files);
  };

  const parts = new Set<string>();
  for (const part of after.parts.filter(({ key }) => touched.has(key))) {
    const wasHidden = !old.has(part.key) && madeNothing(part.parent);
    const hasGap = isEmpty(part) || Boolean(part.expansion?.unchecked.length);
    if (!wasHidden || (hasGap && (await hasChangedInput(part)))) parts.add(part.key);
  }

  const rendersAny = once(() => [...parts].some((key) => fresh.get(key)?.maker === after.releases));
  return {
    parts,
    hasGap(gap) {
      if (gap.kind === 'Program') return rendersAny();
      // It is named after the group that has no schema, or has no name where no definition could be listed.
      if (gap.kind === 'CustomResourceDefinition' && gap.cause !== 'encrypted')
        return hasAny(({ value }) => gap.name === '' || schemaGroupOf(typeOf(value).group) === gap.name);
      const key = formatId(gap);
      const part = fresh.get(key);
      if (!part) return hasAny(({ value }) => formatId(idOf(value)) === key);
      const hasObjects = !isEmpty(part) && part.maker === after.kustomizations;
      if (hasObjects && gap.cause === 'variable') return hasAny((one) => makerOf(one) === key && hasUnknown(one));
      return parts.has(key);
    },
  };
}

function byKey({ parts }: ClusterBuilder): Map<string, Part> {
  return new Map(parts.map((part) => [part.key, part]));
}

/** For want of a build, and not because it lists nothing. */
function isEmpty({ expansion }: Part): boolean {
  const { state } = expansion?.kustomization ?? expansion?.release ?? {};
  return (state === 'failed' || state === 'unchecked') && expansion?.objects.length === 0;
}

function makerOf({ rendering, applier }: BuiltObject): string {
  return formatId(idOf((rendering?.release.definition ?? applier).value));
}

function hasUnknown({ value, substitution }: BuiltObject): boolean {
  return substitution?.uses.some(({ state }) => state === 'unknown' || holdsPlaceholder(value)) ?? false;
}
