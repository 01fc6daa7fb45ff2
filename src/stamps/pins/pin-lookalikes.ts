import type { ClusterView } from '../../model/cluster-view.js';
import type { Pin, PinnedReference } from './pins.js';
import { originOf, stemOf } from './snapshot.js';

/** A name in `valuesFrom` that stands for another source. */
export interface Alias extends Pin {
  /** Nothing has that name, so only its form says that it was a snapshot. */
  readonly guessed: boolean;
  /** Whose snapshot it is. */
  readonly release?: string;
}

/**
 * A manifest that was copied from a cluster may name a snapshot without the state that maps it back. A user's own
 * object may have the same form of name, so the cluster is asked which it is.
 */
export async function aliasesAmong(
  references: readonly PinnedReference[],
  namespace: string,
  cluster: ClusterView,
): Promise<Alias[]> {
  const aliasOf = async ({ kind, source: name }: PinnedReference): Promise<Alias[]> => {
    const stem = stemOf(name);
    if (!stem) return [];
    const [named, stemmed] = await Promise.all([
      cluster.get(kind, namespace, name),
      cluster.get(kind, namespace, stem),
    ]);
    if (!named) return stemmed ? [{ kind, source: stem, snapshot: name, guessed: true }] : [];
    const origin = originOf(kind, named);
    return origin ? [{ kind, source: origin.source, snapshot: name, guessed: false, release: origin.release }] : [];
  };
  // A name that cannot be read stays as written. Pinning it then fails, with the cause.
  const aliases = await Promise.all(references.map((reference) => aliasOf(reference).catch(() => [])));
  return aliases.flat();
}
