import { asObject } from '../flux/views/common.js';
import { appliersOf, type BuiltObject, releasesAbove, type Unchecked } from '../model/build.js';
import { isObject, type Json, type JsonObject } from '../syntax/json.js';

export const MASKED = '***';

// kubectl's copy of a whole object.
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The texts from Secrets that went into the object, or into a Kustomization or release that leads to it. */
export function secretsAround(object: BuiltObject): string[] {
  const above = [object, ...appliersOf(object).map(({ definition }) => definition)];
  const substituted = above.flatMap((one) => one?.substitution?.secrets ?? []);
  const releases = releasesAbove(object);
  const ofCharts = releases.flatMap(({ definition, values }) => [
    ...values.secrets,
    ...(definition.substitution?.secrets ?? []),
  ]);
  return longestFirst([...substituted, ...withEncodings(ofCharts)]);
}

/** A chart may print a value in base64, or with the escapes of JSON or a URL. */
export function withEncodings(secrets: readonly string[]): string[] {
  const formsOf = (secret: string): string[] => [
    secret,
    Buffer.from(secret).toString('base64'),
    JSON.stringify(secret).slice(1, -1),
    new URLSearchParams({ '': secret }).toString().slice(1),
  ];
  return longestFirst(secrets.flatMap(formsOf));
}

// Or masking its part would leave the rest of it.
function longestFirst(secrets: readonly string[]): string[] {
  return [...new Set(secrets)].filter(Boolean).sort((one, other) => other.length - one.length);
}

/** A reason may quote a URL or a name that a Secret went into. */
export function maskUnchecked(unchecked: readonly Unchecked[], objects: readonly BuiltObject[]): Unchecked[] {
  const secrets = longestFirst(objects.flatMap(({ substitution }) => substitution?.secrets ?? []));
  return unchecked.map(({ kind, namespace, name, reason }) => ({
    kind,
    namespace: maskText(namespace, secrets),
    name: maskText(name, secrets),
    reason: maskText(reason, secrets),
  }));
}

export function maskText(text: string, secrets: readonly string[]): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, MASKED), text);
}

/** The object without a Secret's data, wherever that went. */
export function masked(object: BuiltObject): JsonObject {
  const secrets = secretsAround(object);
  const value = secrets.length > 0 ? (maskWithin(object.value, secrets) as JsonObject) : object.value;
  if (value.kind !== 'Secret') return value;
  const withoutData = (data: Json | undefined): Json | undefined =>
    isObject(data) ? Object.fromEntries(Object.keys(data).map((key) => [key, MASKED])) : data && MASKED;
  const secret = structuredClone({
    ...value,
    data: withoutData(value.data),
    stringData: withoutData(value.stringData),
  });
  const { annotations } = asObject(secret).metadata;
  if (annotations?.[LAST_APPLIED]) annotations[LAST_APPLIED] = MASKED;
  return secret;
}

export function maskWithin(value: Json | undefined, secrets: readonly string[]): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => maskWithin(item, secrets) ?? null);
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [maskText(key, secrets), maskWithin(item, secrets)]),
    );
  }
  // Substitution may have made a number of it.
  const text = String(value);
  return maskText(text, secrets) === text ? value : maskText(text, secrets);
}
