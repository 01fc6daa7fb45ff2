import { identityOf } from '../../engine/old-faults.js';
import type { Build, BuiltKustomization, BuiltObject } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { askedVersionOf } from '../../model/release.js';
import type { Gap } from '../../syntax/cannot-check.js';
import { groupBy } from '../../syntax/lists.js';

/** What keeps a part from being built whole, and so hides its other faults. */
export interface Trouble {
  /** As `KIND/NAMESPACE/NAME`. */
  readonly part: string;
  /** The same on each side that has this trouble. */
  readonly key: string;
  /** Absent where Flux is known to fail too. */
  readonly cause?: Gap['cause'];
}

// With these, it is the repository that lacks something, and not this run.
const OF_THE_REPOSITORY: readonly Gap['cause'][] = ['broken', 'source', 'variable', 'values', 'inputs'];

export function keyOfPart({ value }: Pick<BuiltObject, 'value'>): string {
  return formatId(idOf(value));
}

export function partsOf({ kustomizations, releases }: Build): Set<string> {
  return new Set([...kustomizations, ...releases.map(({ definition }) => definition)].map(keyOfPart));
}

export function troublesOf(build: Build): Trouble[] {
  const troubleOf = (part: string, what: string): Trouble => ({ part, key: `${part} ${what}` });
  const parts = partsOf(build);
  const failed = build.releases.filter(({ state }) => state === 'failed');
  const gaps = build.unchecked.filter((gap) => parts.has(formatId(gap)));
  return [
    ...build.kustomizations.flatMap((one) => failuresOf(one, build).map((what) => troubleOf(keyOfPart(one), what))),
    ...failed.flatMap(({ definition, faults }) =>
      faults.map((one) => troubleOf(keyOfPart(definition), identityOf(one))),
    ),
    ...gaps.map((gap) => ({ ...troubleOf(formatId(gap), gap.reason), cause: gap.cause })),
  ];
}

/** Those of the base that the change ends. */
export function endedTroubles(before: Build, after: Build): Trouble[] {
  const left = new Set(troublesOf(after).map(({ key }) => key));
  const fetched = groupBy([...fetchedBy(before), ...fetchedBy(after)], ({ part }) => part);
  // Nothing says that an old version, which is out of reach, has the faults of a new one.
  const isBump = ({ part, cause }: Trouble): boolean =>
    cause !== undefined &&
    !OF_THE_REPOSITORY.includes(cause) &&
    new Set(fetched.get(part)?.map(({ version }) => version)).size > 1;
  // What is missed once such a release is gone, the release has made.
  const parts = partsOf(after);
  const isRemoval = ({ part, cause }: Trouble): boolean =>
    cause !== undefined && !OF_THE_REPOSITORY.includes(cause) && part.startsWith('HelmRelease/') && !parts.has(part);
  return troublesOf(before).filter((trouble) => !left.has(trouble.key) && !isBump(trouble) && !isRemoval(trouble));
}

/** For each part, a text that tells the versions of what it takes from outside the repository apart. */
function fetchedBy({ kustomizations, releases }: Build): { part: string; version: string }[] {
  const takesRemote = ({ files, gitBases }: BuiltKustomization): boolean =>
    gitBases.length > 0 || files.some(({ fetchedFrom }) => fetchedFrom);
  return [
    ...kustomizations.map((one) => ({ part: keyOfPart(one), version: takesRemote(one) ? 'fetched' : '' })),
    ...releases.map((one) => ({ part: keyOfPart(one.definition), version: askedVersionOf(one) })),
  ];
}

function failuresOf({ state, problem, objects }: BuiltKustomization, build: Build): string[] {
  if (state === 'failed') return [problem ? identityOf(problem) : 'refused'];
  return objects.flatMap((object) => substitutionFailuresOf(object, build));
}

/** Flux fails on each, or may. */
export function substitutionFailuresOf({ substitution }: BuiltObject, { failsOnUndefined }: Build): string[] {
  const { failures = [], uses = [] } = substitution ?? {};
  const unset = uses.filter(({ state, hasDefault }) => state === 'undefined' && !hasDefault);
  return [...failures, ...(failsOnUndefined === 'no' ? [] : unset)].map(({ written }) => written);
}
