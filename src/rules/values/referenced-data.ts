import { namespaceOf } from '../../flux/metadata.js';
import { map, shape } from '../../flux/view.js';
import { asObject } from '../../flux/views/common.js';
import { holdsPlaceholder } from '../../model/build.js';
import type { RelatedSubject } from '../../model/subject.js';
import { type JsonObject, stringAt } from '../../syntax/json.js';
import { likelyTargets } from '../lookup.js';
import { mayBeSubstituted } from '../unfinished.js';
import type { ValuesReference } from './values-references.js';

/** A ConfigMap or a Secret. */
export const asHolder = shape({ data: map, stringData: map, binaryData: map }).view;

/** The ConfigMaps or Secrets that a name beside the subject stands for. */
export function holdersOf(
  { object, related }: RelatedSubject,
  { kind, name }: Pick<ValuesReference, 'kind' | 'name'>,
): readonly JsonObject[] {
  if (!name || (kind !== 'ConfigMap' && kind !== 'Secret')) return [];
  return likelyTargets(related, object, { kind, name, namespace: namespaceOf(object) });
}

/** SOPS leaves keys readable. Flux does not read a ConfigMap's `binaryData`. */
export function hasKey(holder: JsonObject, key: string): boolean {
  const { data = {}, stringData = {} } = asHolder(holder);
  return Object.hasOwn(data, key) || Object.hasOwn(stringData, key);
}

/** Whether the keys are all known: another controller fills an empty or annotated holder, and a key may be a variable. */
export function isFilledIn(holder: JsonObject): boolean {
  const { data, stringData, binaryData } = asHolder(holder);
  const keys = Object.keys({ ...data, ...stringData, ...binaryData });
  return keys.length > 0 && !keys.some((key) => key.includes('${')) && !isReplicated(holder);
}

/** Reflector, kubernetes-replicator and kubed copy objects between namespaces. */
export function isReplicated(holder: JsonObject): boolean {
  const keys = Object.keys(asObject(holder).metadata.annotations ?? {});
  return keys.some((key) => /^(reflector|replicator|kubed)\./.test(key));
}

/** The entry's data, when it has one reading. */
export function dataOf(subject: RelatedSubject, reference: ValuesReference): string | undefined {
  const { key } = reference;
  if (key === undefined) return undefined;
  const [text, ...others] = holdersOf(subject, reference).map((holder) => textAt(holder, key));
  const isUnknown = mayBeSubstituted(subject, text) || holdsPlaceholder(text);
  return isUnknown || others.some((other) => other !== text) ? undefined : text;
}

/** Undefined where it is absent or encrypted. */
export function textAt(holder: JsonObject, key: string): string | undefined {
  const plain = stringAt(asHolder(holder).stringData, key);
  const text = plain ?? stringAt(asHolder(holder).data, key);
  if (text === undefined || text.startsWith('ENC[')) return undefined;
  const encoded = holder.kind === 'Secret' && plain === undefined;
  if (encoded && /[^\w+/=\s]/.test(text)) return undefined;
  const data = encoded ? Buffer.from(text, 'base64').toString() : text;
  // kustomize-controller also decrypts a whole SOPS file under one key.
  return data.includes('ENC[AES256_GCM,') ? undefined : data;
}
