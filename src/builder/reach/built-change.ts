import { nameOf } from '../../flux/metadata.js';
import { typeOf } from '../../model/applied.js';
import type { BuiltObject, Unchecked } from '../../model/build.js';
import type { WrittenFiles } from '../../model/change.js';
import { formatId, idOf, storageKeyOf } from '../../model/object-id.js';
import type { Extent } from '../../model/rule.js';
import type { Standing } from '../../model/standing.js';
import { groupBy } from '../../syntax/lists.js';
import type { Cluster, ClusterBuilder } from '../cluster/cluster.js';
import type { Outcome } from '../cluster/outcome.js';
import type { ChangedFiles } from './file-questions.js';
import { Reach } from './reach.js';

/** What a change touches, on its new side. Old faults and gaps elsewhere are not reported. */
export interface Scope {
  /** It is a Kustomization or release that the change touches, or one of those makes it. */
  hasObject(object: BuiltObject): boolean;
  hasFile(path: string): boolean;
  hasGap(entry: Unchecked): boolean;
}

/** Both sides of one cluster, as far as the change needs them. */
export interface BuiltChange {
  readonly before: Cluster;
  readonly after: Cluster;
  readonly scope: Scope;
  readonly files: WrittenFiles;
  /** What the cluster becomes, where it keeps that much of the base. */
  outcome(standing: Standing): Promise<Outcome>;
  /** Whether all of that is built. */
  covers(extent: Extent): boolean;
  /** The same with all of that built. This one is of no use afterwards. */
  widen(extent: Extent): Promise<BuiltChange>;
}

export async function buildChange(
  before: ClusterBuilder,
  after: ClusterBuilder,
  changed: ChangedFiles,
): Promise<BuiltChange> {
  const reach = new Reach(before, after, changed);
  const build = async (extent?: Extent): Promise<BuiltChange> => {
    await reach.build(extent);
    const scope = scopeOf(reach, after, changed);
    const unaffected = unaffectedBy(reach, after, scope);
    return {
      before: await before.finish(unaffected),
      after: await after.finish(unaffected),
      scope,
      files: changed.written(),
      outcome: (standing) => after.outcomeOver(before, standing),
      covers: (asked) => reach.covers(asked),
      widen: build,
    };
  };
  return build();
}

function unaffectedBy({ differences, wantsAll }: Reach, after: ClusterBuilder, scope: Scope): Set<string> {
  // A new definition or version of Flux may find fault with any object.
  if (wantsAll) return new Set();
  const objects = after.parts.flatMap(({ expansion }) => expansion?.objects ?? []);
  const affected = [...objects.filter((object) => scope.hasObject(object)), ...differences.map(({ object }) => object)];
  const keys = new Set(objects.map(({ value }) => storageKeyOf(value)));
  for (const { value } of affected) keys.delete(storageKeyOf(value));
  return keys;
}

function scopeOf({ touched, differences }: Reach, after: ClusterBuilder, changed: ChangedFiles): Scope {
  const parts = after.parts.filter(({ key }) => touched.has(key));
  const made = parts.flatMap(({ expansion }) => expansion?.objects ?? []);
  const isPart = new Set(after.parts.map(({ definition }) => definition));
  const own = new Set(parts.map(({ definition }) => definition));
  const objects = new Set([...own, ...made]);
  // A part within a touched one stands for itself, unless its own file is edited.
  const isInEditedFile = (object: BuiltObject): boolean =>
    changed.includes(nameOf(object.value)) && changed.hasAnyOf(object.file ? [object.file] : []);
  const isTouched = (object: BuiltObject): boolean => own.has(object) || !isPart.has(object) || isInEditedFile(object);
  const files = parts.flatMap(({ expansion }) => expansion?.kustomization?.files ?? []);
  const unread = parts
    .flatMap(({ expansion }) => expansion?.kustomization?.folders ?? [])
    .flatMap((folder) => folder.unread);
  const paths = new Set([...files, ...unread].map(({ path }) => path));
  const byId = groupBy(objects, ({ value }) => formatId(idOf(value)));
  const groups = differences.flatMap((difference) => (difference.after ? typeOf(difference.after.value).group : []));
  return {
    hasObject: (object) => objects.has(object) && isTouched(object),
    hasFile: (path) => paths.has(path),
    hasGap(entry) {
      if (entry.kind === 'Program') return true;
      // Such an entry is named after the group that has no schema.
      if (entry.kind === 'CustomResourceDefinition') return groups.some((group) => group.endsWith(entry.name));
      return byId.get(formatId(entry))?.some(isTouched) ?? false;
    },
  };
}
