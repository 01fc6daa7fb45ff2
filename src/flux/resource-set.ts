import { stringAt } from '../syntax/json.js';

/** The API group of flux-operator, which also starts the names of its annotations. */
export const OPERATOR = 'fluxcd.controlplane.io';

export function isResourceSet(object: unknown): boolean {
  return (
    stringAt(object, 'kind') === 'ResourceSet' && (stringAt(object, 'apiVersion') ?? '').startsWith(`${OPERATOR}/`)
  );
}

/** Whether it has the annotation `fluxcd.controlplane.io/NAME: SETTING`. */
export function hasOperatorSetting(object: unknown, name: string, setting: string): boolean {
  return stringAt(object, 'metadata', 'annotations', `${OPERATOR}/${name}`)?.toLowerCase() === setting;
}
