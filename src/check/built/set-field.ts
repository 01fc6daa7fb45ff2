import { isDeepStrictEqual } from 'node:util';
import { nameOf } from '../../flux/metadata.js';
import { anything, fieldOf, listOf, map, shape, text } from '../../flux/view.js';
import { type FieldPath, isObject, type Json, type JsonObject, valueAt } from '../../syntax/json.js';

// A kustomization.yaml and a Flux Kustomization set fields without a patch, too: a namespace, labels, images.

const asSettings = shape({
  namespace: text,
  targetNamespace: text,
  commonLabels: map,
  commonAnnotations: map,
  labels: listOf(shape({ pairs: map })),
  commonMetadata: shape({ labels: map, annotations: map }),
  images: listOf(shape({ newName: text, newTag: text, digest: text })),
  replicas: listOf(shape({ name: text, count: anything })),
}).view;

type Settings = ReturnType<typeof asSettings>;

const LABEL_MAPS: readonly unknown[] = ['labels', 'matchLabels', 'selector'];

/** The setting that gives a field of the finished object its value, if one does. kustomize does not say. */
export function settingBehind(
  settings: Json | undefined,
  finished: JsonObject,
  field: FieldPath,
): FieldPath | undefined {
  const value = valueAt(finished, ...field);
  if (value === undefined) return undefined;
  if (isObject(value)) {
    // kustomize has made the map if settings gave it all that it holds.
    const ofKeys = Object.keys(value).map((key) => settingBehind(settings, finished, [...field, key]));
    return ofKeys.includes(undefined) ? undefined : ofKeys[0];
  }
  const view = asSettings(settings);
  const equal = copiedFrom(view, finished, field).find((path) => isDeepStrictEqual(valueAt(settings, ...path), value));
  const isImage = field.at(-1) === 'image' && typeof value === 'string';
  return isImage ? partOfImage(value, view) : equal;
}

/** The settings whose whole value may have become the field's. */
function copiedFrom(settings: Settings, finished: JsonObject, field: FieldPath): FieldPath[] {
  const dotted = field.join('.');
  if (dotted === 'metadata.namespace') return [fieldOf(settings, 'namespace'), fieldOf(settings, 'targetNamespace')];
  if (dotted === 'spec.replicas') {
    const entries = settings.replicas.filter(({ name = '' }) => nameOf(finished).includes(name));
    return entries.map((entry) => fieldOf(entry, 'count'));
  }
  return mapsBehind(field.at(-2), settings).map((path) => [...path, ...field.slice(-1)]);
}

function mapsBehind(key: unknown, settings: Settings): FieldPath[] {
  const { commonMetadata, labels } = settings;
  if (key === 'annotations') return [fieldOf(settings, 'commonAnnotations'), fieldOf(commonMetadata, 'annotations')];
  if (!LABEL_MAPS.includes(key)) return [];
  const pairs = labels.map((entry) => fieldOf(entry, 'pairs'));
  return [fieldOf(settings, 'commonLabels'), ...pairs, fieldOf(commonMetadata, 'labels')];
}

function partOfImage(value: string, { images }: Settings): FieldPath | undefined {
  for (const entry of images) {
    if (entry.digest && value.endsWith(`@${entry.digest}`)) return fieldOf(entry, 'digest');
    if (entry.newTag && value.endsWith(`:${entry.newTag}`)) return fieldOf(entry, 'newTag');
    if (entry.newName && value.startsWith(entry.newName)) return fieldOf(entry, 'newName');
  }
  return undefined;
}
