import { goJson, sha256 } from '../syntax/digest.js';
import { isObject, type Json, type JsonObject, listAt, valueAt } from '../syntax/json.js';
import { contentOf } from './view.js';
import { asRelease } from './views/helm-release.js';

// The layout of helm-controller's Go types: their field order, and which empty fields are left out.
type Encode = (value: Json | undefined) => Json | undefined;

const text: Encode = (value) => (typeof value === 'string' ? value : '');
const optionalText: Encode = (value) => text(value) || undefined;
const raw: Encode = (value) => value ?? undefined;

function struct(fields: Record<string, Encode>): Encode {
  const layout = Object.entries(fields);
  return (value) => {
    const encoded: JsonObject = {};
    for (const [name, encode] of layout) encoded[name] = encode(valueAt(value, name));
    return encoded;
  };
}

function pointerTo(encode: Encode): Encode {
  return (value) => (isObject(value) ? encode(value) : undefined);
}

function listOf(encode: Encode): Encode {
  return (value) => (Array.isArray(value) ? value.map((item) => encode(item) ?? null) : undefined);
}

function optionalListOf(encode: Encode): Encode {
  const list = listOf(encode);
  return (value) => (Array.isArray(value) && value.length > 0 ? list(value) : undefined);
}

const selector = struct({
  group: optionalText,
  version: optionalText,
  kind: optionalText,
  namespace: optionalText,
  name: optionalText,
  annotationSelector: optionalText,
  labelSelector: optionalText,
});

const operation = struct({ op: text, path: text, from: optionalText, value: raw });

const kustomize = struct({
  patches: optionalListOf(struct({ patch: text, target: pointerTo(selector) })),
  // These two exist only in v2beta1 and v2beta2.
  patchesStrategicMerge: optionalListOf(raw),
  patchesJson6902: optionalListOf(struct({ patch: listOf(operation), target: selector })),
  images: optionalListOf(struct({ name: text, newName: optionalText, newTag: optionalText, digest: optionalText })),
});

const postRenderers = listOf(struct({ kustomize: pointerTo(kustomize) }));

/** What helm-controller puts in `status.observedPostRenderersDigest`; undefined when the field is absent. */
export function postRenderersDigest(release: unknown): string | undefined {
  const encoded = postRenderers(contentOf(asRelease(release).spec, 'postRenderers'));
  return encoded === undefined ? undefined : sha256(`${goJson(encoded)}\n`);
}

// About as many real entries as fit into an object that etcd would store.
export const MAX_POST_RENDERER_ENTRIES = 30_000;

/** Counts the renderers and the entries of their lists, without the cost of encoding them. */
export function hasTooManyPostRenderers(release: unknown): boolean {
  const lengthOf = (list: Json | undefined): number => (Array.isArray(list) ? list.length : 0);
  let count = 0;
  for (const { kustomize = {} } of asRelease(release).spec.postRenderers) {
    count += 1;
    for (const list of Object.values(kustomize)) count += lengthOf(list);
    for (const entry of listAt(kustomize.patchesJson6902)) count += lengthOf(valueAt(entry, 'patch'));
    if (count > MAX_POST_RENDERER_ENTRIES) return true;
  }
  return false;
}
