import { splitApiVersion } from '../../flux/kinds.js';
import { STABLE_TYPES } from '../../flux/versions/kubernetes-kinds.js';
import { isKubernetesNewerThan } from '../../flux/versions/kubernetes.js';
import type { KnownKind, Schema } from '../../model/api.js';
import type { ObjectType } from '../../model/applied.js';
import { schemaDoubt } from '../../model/doubt.js';
import { keyOf } from './definitions.js';
import { MODELS_VERSION, schemaOfModel } from './models.js';

// Where two groups have a type of one name, the model's name starts with its group's.
const MODEL_NAMES: Readonly<Record<string, string>> = {
  'v1/Event': 'CoreV1Event',
  'events.k8s.io/v1/Event': 'EventsV1Event',
  'resource.k8s.io/v1/ResourceClaim': 'ResourceV1ResourceClaim',
};

/** Kubernetes' own kinds. Only the types in use get a schema. */
export function builtInKinds(used: readonly ObjectType[], kubeVersion: string | undefined): KnownKind[] {
  const mayBeNewer = isKubernetesNewerThan(MODELS_VERSION, kubeVersion) !== 'no';
  const doubt = mayBeNewer ? schemaDoubt(`the schema is that of Kubernetes ${MODELS_VERSION}`) : undefined;

  const kinds = new Map<string, KnownKind & { versions: Map<string, Schema | undefined> }>();
  for (const { apiVersion, kind, namespaced } of STABLE_TYPES) {
    const { group, version } = splitApiVersion(apiVersion);
    const key = keyOf({ group, kind });
    const versions = kinds.get(key)?.versions ?? new Map<string, Schema | undefined>();
    versions.set(version, undefined);
    kinds.set(key, { group, kind, namespaced, origin: 'kubernetes', versions, doubt });
  }

  for (const type of used) {
    const { apiVersion, version, kind } = type;
    const known = kinds.get(keyOf(type));
    if (!known || !/^v\d+(?:(?:alpha|beta)\d+)?$/.test(version)) continue;
    const schema = schemaOfModel(MODEL_NAMES[`${apiVersion}/${kind}`] ?? `V${version.slice(1)}${kind}`);
    // A model's name has no group, so that of a stable version may be another group's.
    if (schema && (known.versions.has(version) || /alpha|beta/.test(version))) known.versions.set(version, schema);
  }
  return [...kinds.values()];
}
