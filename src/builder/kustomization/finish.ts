import { stringify } from 'yaml';
import { optsOutOfDecryption } from '../../flux/decryption.js';
import { keysWithoutString } from '../../flux/metadata.js';
import type { Answer } from '../../flux/versions/answer.js';
import { map, shape, text } from '../../flux/view.js';
import { asObject } from '../../flux/views/common.js';
import {
  type BuiltKustomization,
  type BuiltObject,
  PLACEHOLDER,
  type Unchecked,
  withOrigin,
} from '../../model/build.js';
import { idOf } from '../../model/object-id.js';
import type { Gap } from '../../syntax/cannot-check.js';
import { FOR_GO } from '../../syntax/go-yaml/printing.js';
import { childrenOf } from '../../syntax/json-tree.js';
import { isObject, type Json, type JsonObject, objectAt } from '../../syntax/json.js';
import type { PrintedObject } from '../kustomize/build-path.js';
import { withSameNameFailures } from './same-name.js';
import { substitute } from './substitution.js';
import type { Variables } from './variables.js';

// kustomize-controller's steps after kustomize: decryption, substitution, and labels.

const CIPHERTEXT = /ENC\[AES256_GCM,[^\]]*\]/g;
const ENCRYPTED = 'its values are encrypted with SOPS; pass a decrypted copy in --with to have them used';
const OWNER = 'kustomize.toolkit.fluxcd.io';

const asEncrypted = shape({ sops: shape({ mac: text }) }).view;
const asSpec = shape({
  decryption: shape({ provider: text }),
  commonMetadata: shape({ labels: map, annotations: map }),
}).view;

export function finishObjects(
  printed: readonly PrintedObject[],
  applier: BuiltKustomization,
  variables: Variables,
  failsOnUndefined: Answer,
): { objects: BuiltObject[]; unchecked: Unchecked[] } {
  const sealed: Unchecked[] = [];
  const gaps = new Set<Gap>();
  const objects = printed.map((object): BuiltObject => {
    const { value, substitution, unchecked } = substitute(
      decrypted(object, applier.value),
      variables,
      failsOnUndefined,
    );
    const encrypted = isSopsEncrypted(object.value) || holdsEncryptedFile(object.value);
    if (unchecked) gaps.add(unchecked);
    if (encrypted && isDecrypted(object.value, applier.value))
      sealed.push({ ...idOf(value), cause: 'encrypted', reason: ENCRYPTED });
    const built = {
      ...withFluxMetadata(value, applier.value),
      applier,
      encrypted,
      ciphertext: encrypted ? { data: object.value.data, stringData: object.value.stringData } : undefined,
      substitution,
    };
    return withOrigin(built, object.origin);
  });
  const ofApplier = [...gaps].map((gap) => ({ ...idOf(applier.value), ...gap }));
  return { objects: withSameNameFailures(objects, variables), unchecked: [...sealed, ...ofApplier] };
}

function isSopsEncrypted(value: Json): boolean {
  return asEncrypted(value).sops.mac !== undefined;
}

function isDecrypted(value: JsonObject, kustomization: JsonObject): boolean {
  return asSpec(kustomization.spec).decryption.provider !== undefined && !optsOutOfDecryption(value);
}

/** Where Flux decrypts, each encrypted value becomes a placeholder. fluxgate never has the keys. */
function decrypted(printed: PrintedObject, kustomization: JsonObject): Pick<PrintedObject, 'text' | 'value'> {
  if (!isDecrypted(printed.value, kustomization)) return printed;
  const value = { ...printed.value };
  if (value.kind === 'Secret' && isObject(value.data)) value.data = withoutEncryptedFiles(value.data);
  if (!isSopsEncrypted(value) && !holdsEncryptedFile(printed.value)) return printed;
  delete value.sops;
  const plain = withoutCiphertext(value) as JsonObject;
  // Printed again as kustomize would, since quotes decide what a substituted value becomes.
  return { value: plain, text: stringify(plain, FOR_GO) };
}

function withoutCiphertext(value: Json): Json {
  if (typeof value === 'string') return value.replace(CIPHERTEXT, PLACEHOLDER);
  if (Array.isArray(value)) return value.map(withoutCiphertext);
  if (!isObject(value)) return value;
  return Object.fromEntries(childrenOf(value).map(([key, item]) => [key, withoutCiphertext(item)]));
}

/** As a secretGenerator makes of an encrypted file. */
function holdsEncryptedFile(value: JsonObject): boolean {
  return value.kind === 'Secret' && Object.values(asObject(value).data ?? {}).some(isEncryptedFile);
}

function isEncryptedFile(encoded: Json | undefined): boolean {
  return typeof encoded === 'string' && Buffer.from(encoded, 'base64').includes('ENC[AES256_GCM,');
}

function withoutEncryptedFiles(data: JsonObject): JsonObject {
  // An encrypted dotenv file brings SOPS's own keys along, which decrypting removes.
  const entries = Object.entries(data).filter(([key]) => !key.startsWith('sops_'));
  return Object.fromEntries(entries.map(([key, value]) => [key, isEncryptedFile(value) ? PLACEHOLDER : value]));
}

/** Where Flux adds labels or annotations, it reads the object's own as strings or, failing that, as none. */
function withFluxMetadata(value: JsonObject, kustomization: JsonObject): Pick<BuiltObject, 'value' | 'dropped'> {
  const { name, namespace } = asObject(kustomization).metadata;
  const common = asSpec(kustomization.spec).commonMetadata;
  const labels = { [`${OWNER}/name`]: name, [`${OWNER}/namespace`]: namespace, ...common.labels };
  const metadata: JsonObject = { ...(isObject(value.metadata) && value.metadata) };
  let dropped: BuiltObject['dropped'];
  for (const [key, added = {}] of Object.entries({ labels, annotations: common.annotations })) {
    if (Object.keys(added).length === 0) continue;
    const own = objectAt(metadata, key) ?? {};
    const isDropped = keysWithoutString(own).length > 0;
    const kept = isDropped ? [] : Object.entries(own).map(([entry, text]) => [entry, text ?? ''] as const);
    metadata[key] = { ...Object.fromEntries(kept), ...added };
    if (isDropped) dropped = { ...dropped, [key]: own };
  }
  return { value: { ...value, metadata }, dropped };
}
