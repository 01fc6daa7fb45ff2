import { splitApiVersion } from '../flux/kinds.js';
import { annotationOf, labelOf } from '../flux/metadata.js';
import { hasOperatorSetting, OPERATOR } from '../flux/resource-set.js';
import { flag, isSet, shape } from '../flux/view.js';
import { asObject } from '../flux/views/common.js';
import { appliersOf, type BuiltObject, releasesAbove } from './build.js';

// Whether, and where, kustomize-controller applies a finished object.

const asTargeted = shape({ spec: shape({ kubeConfig: shape({}), force: flag }) }).view;

export interface ObjectType {
  readonly apiVersion: string;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

export function typeOf(object: unknown): ObjectType {
  const { apiVersion = '', kind = '' } = asObject(object);
  return { apiVersion, kind, ...splitApiVersion(apiVersion) };
}

/** Whether it has `kustomize.toolkit.fluxcd.io/NAME`, which Flux takes from a label too, and in any case. */
export function hasSetting({ value, rendering, inTemplate }: BuiltObject, name: string, setting: string): boolean {
  // Helm knows none of them.
  if (rendering) return false;
  // flux-operator has its own. What it is told not to reconcile, it never makes.
  if (inTemplate) return (name === 'prune' || name === 'force') && hasOperatorSetting(value, name, setting);
  const key = `kustomize.toolkit.fluxcd.io/${name}`;
  return [annotationOf(value, key), labelOf(value, key)].some((written) => written?.toLowerCase() === setting);
}

/** The name of that annotation, for the controller that applies the object. */
export function settingKeyFor({ inTemplate }: BuiltObject, name: string): string {
  return `${inTemplate ? OPERATOR : 'kustomize.toolkit.fluxcd.io'}/${name}`;
}

export function isApplied(object: BuiltObject): boolean {
  if (hasSetting(object, 'ssa', 'ignore')) return false;
  if (hasSetting(object, 'reconcile', 'disabled')) return false;
  const { apiVersion, group } = typeOf(object.value);
  // kustomize lets both through. Flux fails on the first, and takes the second for no object.
  return apiVersion !== '' && group !== 'kustomize.config.k8s.io';
}

/** Whether it goes to another cluster, by the `spec.kubeConfig` of a Kustomization or release that leads to it. */
export function isRemote(object: BuiltObject): boolean {
  const above = [...appliersOf(object), ...releasesAbove(object).map(({ definition }) => definition)];
  return above.some(({ value }) => isSet(asTargeted(value).spec.kubeConfig));
}

/** Whether kustomize-controller deletes it and makes it anew when a fixed field changes. */
export function isForced(object: BuiltObject): boolean {
  return (
    hasSetting(object, 'force', 'enabled') ||
    (object.inTemplate !== undefined && hasOperatorSetting(object.applier.value, 'force', 'enabled')) ||
    (!object.rendering && asTargeted(object.applier.value).spec.force === true)
  );
}
