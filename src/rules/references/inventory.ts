import { kindOf } from '../../flux/kinds.js';
import { allObjectsOf, type Build, type BuiltKustomization, type BuiltObject, PLACEHOLDER } from '../../model/build.js';
import { valueAt } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import type { Reference } from '../lookup.js';
import { ANY_NAMESPACE, declaredBy } from './declared.js';

/** What a cluster is known to hold. */
export interface Inventory {
  ofKind(kind: string): readonly Reference[];
  /** Those of that name, in any namespace. */
  named(kind: string, name: string): readonly Reference[];
  /** Also true where an unknown part of a name could make it so. */
  mayHold(reference: Reference): boolean;
  readonly releases: readonly BuiltObject[];
}

export const inventoryOf = oncePer((build: Build): Inventory => {
  const byKind = new Map<string, Reference[]>();
  const byName = new Map<string, Reference[]>();
  const partlyUnknown = new Map<string, Reference[]>();
  const roots = build.kustomizations.filter(({ definition }) => !definition);
  for (const object of [...[...allObjectsOf(build), ...roots].map(({ value }) => value), ...build.outside]) {
    for (const declared of declaredBy(object)) {
      const isUnknown = declared.name.includes(PLACEHOLDER);
      append(isUnknown ? partlyUnknown : byKind, declared.kind, declared);
      append(byName, `${declared.kind}/${declared.name}`, declared);
    }
  }

  const named = (kind: string, name: string): Reference[] => byName.get(`${kind}/${name}`) ?? [];
  return {
    named,
    ofKind: (kind) => byKind.get(kind) ?? [],
    mayHold: (wanted) =>
      [...named(wanted.kind, wanted.name), ...(partlyUnknown.get(wanted.kind) ?? [])].some((held) =>
        mayMatch(held, wanted),
      ),
    releases: build.objects.filter(({ value }) => kindOf(value) === 'HelmRelease'),
  };
});

function mayMatch(held: Reference, wanted: Reference): boolean {
  if (!mayEqual(held.name, wanted.name)) return false;
  // An object that lacks its namespace has a finding of its own.
  if (held.namespace === '' || held.namespace === ANY_NAMESPACE || wanted.namespace === ANY_NAMESPACE) return true;
  return mayEqual(held.namespace, wanted.namespace);
}

function mayEqual(held: string, wanted: string): boolean {
  const [start = '', ...rest] = held.split(PLACEHOLDER);
  return rest.length === 0 ? held === wanted : wanted.startsWith(start) && wanted.endsWith(rest.at(-1) ?? '');
}

/** Whether a Kustomization or a HelmRelease applies to another cluster, of which the build knows little. */
export function hasKubeConfig({ value }: BuiltKustomization | BuiltObject): boolean {
  return Boolean(valueAt(value, 'spec', 'kubeConfig'));
}
