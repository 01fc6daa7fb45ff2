import { type JsonObject, objectAt, valueAt } from '../../syntax/json.js';
import { stringsHolding } from '../../syntax/strings.js';
import { VALUES } from './in-values.js';

// bjw-s's app-template, the most used chart, makes nothing that its values do not list.

const APP_KEY =
  /^(?:configMaps|controllers|defaultPodOptions\w*|global|ingress|networkpolicies|persistence|rawResources|rbac|route|secrets|service(?:Account|Monitor)?)$/;

const LISTED_BY = new Map([
  ['Secret', /^(?:secrets|rawResources|secretName)$/],
  ['ConfigMap', /^(?:configMaps(?:FromFolder)?|rawResources)$/],
  ['PersistentVolumeClaim', /^(?:accessMode|rawResources)$/],
]);

/** Goes by the values, since its source may have any name. */
export function isAppTemplate(release: JsonObject): boolean {
  const values = objectAt(release, ...VALUES) ?? {};
  const controllers = Object.values(objectAt(values, 'controllers') ?? {});
  // Other charts build on its library, and have keys of their own.
  return (
    controllers.some((one) => objectAt(one, 'containers')) && Object.keys(values).every((key) => APP_KEY.test(key))
  );
}

export function mayList(release: JsonObject, kind: string): boolean {
  const key = LISTED_BY.get(kind);
  if (!key || valueAt(release, 'spec', 'valuesFrom')) return true;
  return [...stringsHolding('', valueAt(release, ...VALUES))].some(({ text, isKey }) => isKey && key.test(text));
}
