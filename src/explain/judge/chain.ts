import { isSet } from '../../flux/view.js';
import { type Kind, kindOf } from '../../flux/kinds.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { ownChartOf } from '../../flux/own-chart.js';
import { asChart } from '../../flux/views/helm-chart.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import { type ResourceKind, RESOURCES } from '../../kube/resources.js';
import { includedNames } from '../../stamps/includes/include-graph.js';
import type { JsonObject } from '../../syntax/json.js';
import { Forbidden, orForbidden } from '../read/cluster-reader.js';
import type { Rehearsal, Rehearsals } from './rehearsal.js';

export interface ObjectName {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** An object and all that it is made from: a release's chart, a chart's source, a repository's includes. */
export interface Link extends ObjectName {
  /** Undefined when it does not exist, or was not read. */
  readonly object?: JsonObject;
  readonly isMissing?: boolean;
  /** Why the user could not read it. */
  readonly refusal?: string;
  readonly rehearsal?: Rehearsal;
  readonly inputs: readonly Link[];
}

export const STAMPED_KINDS = ['HelmRelease', 'HelmChart', 'GitRepository', 'Kustomization'] as const satisfies Kind[];
export type StampedKind = (typeof STAMPED_KINDS)[number];

export function describe({ kind, namespace, name }: ObjectName): string {
  return `${kind} ${namespace}/${name}`;
}

export function linksOf(root: Link): Link[] {
  return [root, ...root.inputs.flatMap(linksOf)];
}

export function chainOf(kind: StampedKind, object: JsonObject, rehearsals: Rehearsals): Promise<Link> {
  // Includes may form a cycle or a diamond, so each object is followed once.
  const followed = new Set<string>();

  async function linkOf(name: ObjectName, found: JsonObject): Promise<Link> {
    if (followed.has(describe(name))) return { ...name, object: found, inputs: [] };
    followed.add(describe(name));
    const stamped = STAMPED_KINDS.find((known) => known === kindOf(found));
    const rehearsal = stamped && (await rehearsals.of(stamped, found));
    const inputs: Link[] = [];
    for (const input of inputsOf(found)) inputs.push(await follow(input));
    return { ...name, object: found, rehearsal, inputs };
  }

  async function follow(name: ObjectName): Promise<Link> {
    if (!Object.hasOwn(RESOURCES, name.kind)) return { ...name, inputs: [] };
    const found = await orForbidden(rehearsals.reader.get(name.kind as ResourceKind, name.namespace, name.name));
    if (found instanceof Forbidden) return { ...name, refusal: found.message, inputs: [] };
    return found ? linkOf(name, found) : { ...name, isMissing: true, inputs: [] };
  }

  return linkOf({ kind, namespace: namespaceOf(object), name: nameOf(object) }, object);
}

export function inputsOf(object: JsonObject): ObjectName[] {
  const own = namespaceOf(object);
  const named = (reference: Partial<ObjectName>): ObjectName[] => {
    const { kind, namespace, name } = reference;
    return kind && name ? [{ kind, namespace: namespace || own, name }] : [];
  };
  switch (kindOf(object)) {
    case 'HelmRelease': {
      const { chartRef } = asRelease(object).spec;
      if (isSet(chartRef)) return named(chartRef);
      return named({ kind: 'HelmChart', ...ownChartOf(object, own) });
    }
    case 'HelmChart':
      return named(asChart(object).spec.sourceRef);
    case 'Kustomization':
      return named(asKustomization(object).spec.sourceRef);
    case 'GitRepository':
      return includedNames(object).flatMap((name) => named({ kind: 'GitRepository', name }));
    default:
      return [];
  }
}
