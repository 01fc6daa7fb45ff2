/** What the fields that patches most often touch hold, in every built-in kind that has them. */
export interface Schema {
  readonly holds: 'map' | 'list' | 'string' | 'number' | 'anything';
  readonly fields?: ReadonlyMap<string, Schema>;
  /** A list's items, or the values of a map with keys of the user's choice. */
  readonly each?: Schema;
  /** The key by which kustomize pairs up a list's items. */
  readonly mergeKey?: string;
}

const STRING: Schema = { holds: 'string' };
const NUMBER: Schema = { holds: 'number' };
const map = (fields: Record<string, Schema> = {}): Schema => ({
  holds: 'map',
  fields: new Map(Object.entries(fields)),
});
const list = (each: Schema, mergeKey?: string): Schema => ({ holds: 'list', each, mergeKey });
// A custom resource may use the name for something else.
const maybeMap = (fields: Record<string, Schema>): Schema => ({ ...map(fields), holds: 'anything' });

/** Labels or annotations. */
export const METADATA_STRINGS: Schema = { holds: 'map', each: STRING };
const STRINGS: Schema = { holds: 'map', each: STRING };
const QUANTITIES: Schema = { holds: 'map', each: { holds: 'anything' } };

const METADATA = map({
  name: STRING,
  namespace: STRING,
  labels: METADATA_STRINGS,
  annotations: METADATA_STRINGS,
  finalizers: list(STRING),
});

const CONTAINERS = list(
  map({
    name: STRING,
    image: STRING,
    command: list(STRING),
    args: list(STRING),
    env: list(map({ name: STRING, value: STRING }), 'name'),
    envFrom: list(map()),
    ports: list(map({ containerPort: NUMBER }), 'containerPort'),
    volumeMounts: list(map(), 'mountPath'),
    resources: map({ limits: QUANTITIES, requests: QUANTITIES }),
    securityContext: map(),
  }),
  'name',
);

const POD_SPEC = map({
  containers: CONTAINERS,
  initContainers: CONTAINERS,
  volumes: list(map(), 'name'),
  imagePullSecrets: list(map(), 'name'),
  tolerations: list(map()),
  topologySpreadConstraints: list(map()),
  nodeSelector: STRINGS,
  affinity: map(),
  securityContext: map(),
});

const POD_TEMPLATE = maybeMap({ metadata: METADATA, spec: POD_SPEC });

export const OBJECT: Schema = map({
  apiVersion: STRING,
  kind: STRING,
  metadata: METADATA,
  spec: map({
    replicas: NUMBER,
    selector: maybeMap({ matchLabels: STRINGS }),
    template: POD_TEMPLATE,
    jobTemplate: maybeMap({ metadata: METADATA, spec: map({ template: POD_TEMPLATE }) }),
    containers: CONTAINERS,
    initContainers: CONTAINERS,
    ports: { holds: 'list' },
  }),
});

export function schemaBelow(schema: Schema | undefined, step: string): Schema | undefined {
  return schema?.fields?.get(step) ?? schema?.each;
}
