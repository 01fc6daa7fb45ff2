import { nameOf } from '../../flux/metadata.js';
import type { Build, BuiltObject } from '../../model/build.js';
import type { WrittenFiles } from '../../model/change.js';
import { formatId, storageKeyOf } from '../../model/object-id.js';
import type { Extent } from '../../model/rule.js';
import type { Standing } from '../../model/standing.js';
import { once } from '../../syntax/memoize.js';
import type { Cluster, ClusterBuilder } from '../cluster/cluster.js';
import type { Outcome } from '../cluster/outcome.js';
import type { Files } from '../files.js';
import { findRepair, type Repair } from '../repair/repair.js';
import { type Edited, editedBy } from './edited.js';
import type { ChangedFiles } from './file-questions.js';
import { partsHiding } from './hiding.js';
import { Reach } from './reach.js';

/** What a change touches, on its new side. Old faults and gaps elsewhere are not reported. */
export interface Scope extends Edited {
  /** It is a Kustomization or release that the change touches, or one of those makes it. */
  hasObject(object: BuiltObject): boolean;
  hasFile(path: string): boolean;
}

/** Both sides of one cluster, as far as the change needs them. */
export interface BuiltChange {
  readonly before: Cluster;
  readonly after: Cluster;
  readonly scope: Scope;
  readonly files: WrittenFiles;
  /** What the cluster becomes, where it keeps that much of the base. */
  outcome(standing: Standing): Promise<Outcome>;
  /** Undefined unless it repairs a part of the base. It takes more builds. */
  repair(): Promise<Repair | undefined>;
  /** Whether all of that is built. */
  covers(extent: Extent): boolean;
  /** The same with all of that built. This one is of no use afterwards. */
  widen(extent: Extent): Promise<BuiltChange>;
}

export async function buildChange(
  before: ClusterBuilder,
  after: ClusterBuilder,
  changed: ChangedFiles,
  openOn: (files: Files) => Promise<ClusterBuilder>,
): Promise<BuiltChange> {
  const reach = new Reach(before, after, changed);
  const buildFrom = async (files: Files, parts: ReadonlySet<string>): Promise<Build> => {
    const builder = await openOn(files);
    await builder.expand(({ key, parent }) => !parent || parts.has(key));
    return (await builder.finish()).build;
  };
  const build = async (extent?: Extent): Promise<BuiltChange> => {
    await reach.build(extent);
    const scope = { ...scopeOf(reach, after, changed), ...(await editedBy(reach, [before, after], changed)) };
    const unaffected = unaffectedBy(reach, after, scope);
    const [old, fresh] = [await before.finish(unaffected), await after.finish(unaffected)];
    const { touched } = reach;
    const hiding = once(() => partsHiding(reach.differences, fresh.build));
    return {
      before: old,
      after: fresh,
      scope: { ...scope, hasGap: (entry) => scope.hasGap(entry) || hiding().has(formatId(entry)) },
      repair: once(() => findRepair({ before: old.build, after: fresh.build, changed, touched, build: buildFrom })),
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

function scopeOf({ touched }: Reach, after: ClusterBuilder, changed: ChangedFiles): Omit<Scope, keyof Edited> {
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
  return {
    hasObject: (object) => objects.has(object) && isTouched(object),
    hasFile: (path) => paths.has(path),
  };
}
