import { nameOf, namespaceOf } from '../../flux/metadata.js';
import type { Related } from '../../model/related.js';
import type { RelatedSubject } from '../../model/subject.js';
import type { FieldPath, JsonObject } from '../../syntax/json.js';
import { likelyTargets } from '../lookup.js';
import { dependenciesOf, type Dependency, type Dependent, isOn } from './dependencies.js';

/** Objects that all wait for each other, in the order of their namespaces and names. */
type Knot = readonly JsonObject[];

const NAMES_SHOWN = 5;
const knotsByObjects = new WeakMap<readonly JsonObject[], Map<JsonObject, Knot>>();

/**
 * The owner's first dependency that leads back to it, with the names of the objects on the way. Only the first of
 * those objects gets an answer, so that a cycle is reported once.
 */
export function cycleOf(owner: RelatedSubject): { field: FieldPath; members: string } | undefined {
  const { related, kind, fromFile } = owner;
  const edges = edgesOf(owner, related);
  if (edges.length === 0) return undefined;

  const objects = related.all(kind);
  const knots =
    knotsByObjects.get(objects) ??
    findKnots(objects, (object) => edgesOf({ kind, fromFile, object }, related).map(({ target }) => target));
  knotsByObjects.set(objects, knots);

  const knot = knots.get(owner.object);
  if (knot?.[0] !== owner.object) return undefined;
  const names = knot.slice(0, NAMES_SHOWN).map(nameOf).sort().join(', ');
  const members = knot.length > NAMES_SHOWN ? `${names} and ${knot.length - NAMES_SHOWN} more` : names;
  const edge = edges.find(({ target }) => knots.get(target) === knot);
  return edge && { field: edge.dependency.field, members };
}

// A name that stands for several environments gives no edge: a cycle across them is none.
function edgesOf(owner: Dependent, related: Related): { dependency: Dependency; target: JsonObject }[] {
  return dependenciesOf(owner).flatMap((dependency) => {
    if (!dependency.needsReady || isOn(owner.object, dependency)) return [];
    const [target, another] = likelyTargets(related, owner.object, dependency);
    return target && !another && target !== owner.object ? { dependency, target } : [];
  });
}

const idOf = (object: JsonObject): string => `${namespaceOf(object)}/${nameOf(object)}`;

interface Visit {
  readonly object: JsonObject;
  readonly unvisited: JsonObject[];
  /** Its place among the objects that are in no knot yet. */
  readonly place: number;
  /** The earliest such place that it reaches. */
  reach: number;
}

/** Tarjan's strongly connected components, without recursion: a chain may be thousands long. */
function findKnots(objects: readonly JsonObject[], next: (object: JsonObject) => JsonObject[]): Map<JsonObject, Knot> {
  const knots = new Map<JsonObject, Knot>();
  const places = new Map<JsonObject, number>();
  const open: JsonObject[] = [];
  const trail: Visit[] = [];
  const enter = (object: JsonObject): void => {
    const place = open.length;
    open.push(object);
    places.set(object, place);
    trail.push({ object, unvisited: next(object), place, reach: place });
  };

  for (const root of objects) {
    if (!places.has(root)) enter(root);
    for (let visit = trail.at(-1); visit; visit = trail.at(-1)) {
      const target = visit.unvisited.pop();
      if (target) {
        const place = places.get(target);
        if (place === undefined) enter(target);
        else if (!knots.has(target)) visit.reach = Math.min(visit.reach, place);
        continue;
      }
      trail.pop();
      const parent = trail.at(-1);
      if (parent && visit.reach < visit.place) {
        parent.reach = Math.min(parent.reach, visit.reach);
      } else {
        const knot = open.splice(visit.place).sort((one, other) => (idOf(one) < idOf(other) ? -1 : 1));
        for (const member of knot) knots.set(member, knot);
      }
    }
  }
  return knots;
}
