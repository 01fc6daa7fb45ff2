import { kindOf } from '../../flux/kinds.js';
import { allObjectsOf, type Build, type BuiltKustomization, type BuiltObject, PLACEHOLDER } from '../../model/build.js';
import { type JsonObject, valueAt } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import type { Reference } from '../lookup.js';
import { type Declared, declaredBy } from './declared.js';
import { ANY_NAMESPACE } from './makers.js';

/** What some objects declare. */
export class Declarations {
  private readonly byKind = new Map<string, Declared[]>();
  private readonly byName = new Map<string, Declared[]>();
  private readonly partlyUnknown = new Map<string, Declared[]>();

  constructor(objects: readonly JsonObject[]) {
    for (const declared of objects.flatMap(declaredBy)) {
      append(declared.name.includes(PLACEHOLDER) ? this.partlyUnknown : this.byKind, declared.kind, declared);
      append(this.byName, `${declared.kind}/${declared.name}`, declared);
    }
  }

  ofKind(kind: string): readonly Declared[] {
    return this.byKind.get(kind) ?? [];
  }

  /** Whether there is one whose name is not all known. */
  hasUnnamed(kind: string): boolean {
    return this.partlyUnknown.has(kind);
  }

  /** Those of that name, in any namespace. */
  named(kind: string, name: string): readonly Declared[] {
    return this.byName.get(`${kind}/${name}`) ?? [];
  }

  /** Also those that an unknown part of a name could make it. */
  targetsOf(wanted: Reference): Declared[] {
    const candidates = [...this.named(wanted.kind, wanted.name), ...(this.partlyUnknown.get(wanted.kind) ?? [])];
    return candidates.filter((held) => mayEqual(held.name, wanted.name) && mayShareNamespace(held, wanted));
  }

  mayHold(wanted: Reference): boolean {
    return this.targetsOf(wanted).length > 0;
  }
}

/** What a cluster is known to hold. */
export class Inventory extends Declarations {
  readonly releases: readonly BuiltObject[];
  private readonly built: ReadonlyMap<JsonObject, BuiltObject>;

  constructor(build: Build) {
    const objects = allObjectsOf(build);
    const roots = build.kustomizations.filter(({ definition }) => !definition);
    super([...[...objects, ...roots].map(({ value }) => value), ...build.outside]);
    this.releases = build.objects.filter(({ value }) => kindOf(value) === 'HelmRelease');
    this.built = new Map(objects.map((object) => [object.value, object]));
  }

  /** Undefined for what exists outside Git. */
  makerOf({ maker }: Declared): BuiltObject | undefined {
    return this.built.get(maker);
  }
}

export const inventoryOf = oncePer((build: Build) => new Inventory(build));

export function mayShareNamespace(held: Pick<Reference, 'namespace'>, wanted: Pick<Reference, 'namespace'>): boolean {
  // An object that lacks its namespace has a finding of its own.
  if (held.namespace === '' || held.namespace === ANY_NAMESPACE || wanted.namespace === ANY_NAMESPACE) return true;
  return mayEqual(held.namespace, wanted.namespace);
}

export function mayEqual(held: string, wanted: string): boolean {
  if (!held.includes(PLACEHOLDER)) return held === wanted;
  const [start = '', ...rest] = held.split(PLACEHOLDER);
  return wanted.startsWith(start) && wanted.endsWith(rest.at(-1) ?? '');
}

/** Whether a Kustomization or a HelmRelease applies to another cluster, of which the build knows little. */
export function hasKubeConfig({ value }: BuiltKustomization | BuiltObject): boolean {
  return Boolean(valueAt(value, 'spec', 'kubeConfig'));
}
