import { annotationField, annotationOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import { asFlux1Release } from '../../flux/views/flux1-release.js';
import type { Subject } from '../../model/subject.js';
import { type FieldPath, isObject, type Json, stringAt, valueAt } from '../../syntax/json.js';
import { keysOf } from '../../syntax/keys.js';
import { limited } from '../limits.js';

// How Flux 1 finds the images of a HelmRelease: pkg/cluster/kubernetes/resource/helmrelease.go.

export interface Flux1Annotation {
  readonly field: FieldPath;
  readonly role: 'registry' | 'repository' | 'tag' | 'filter';
  readonly alias: string;
  readonly text: string;
}

const PREFIXES: readonly (readonly [string, Flux1Annotation['role']])[] = [
  ['registry.fluxcd.io/', 'registry'],
  ['repository.fluxcd.io/', 'repository'],
  ['tag.fluxcd.io/', 'tag'],
  ['filter.fluxcd.io/', 'filter'],
  ['fluxcd.io/tag.', 'filter'],
  ['flux.weave.works/tag.', 'filter'],
];

/** The alias of an image at the top of the values. */
export const TOP_ALIAS = 'chart-image';

export function flux1AnnotationsOf(subject: Subject): Flux1Annotation[] {
  return limited(subject, allAnnotationsOf(subject.object), ['metadata', 'annotations']);
}

function* allAnnotationsOf(object: unknown): Iterable<Flux1Annotation> {
  const { annotations = {} } = asObject(object).metadata;
  for (const key of keysOf(annotations)) {
    if (!key.includes('flux')) continue;
    const [prefix, role] = PREFIXES.find(([start]) => key.startsWith(start)) ?? [];
    // Go reads a YAML null into a string as empty.
    const text = annotations[key] ?? '';
    if (!prefix || !role || typeof text !== 'string') continue;
    yield { field: annotationField(key), role, alias: key.slice(prefix.length), text };
  }
}

export function isAutomated(object: unknown): boolean {
  return ['fluxcd.io/automated', 'flux.weave.works/automated'].some((key) => annotationOf(object, key) === 'true');
}

/** A dotted path has no escapes and no indexes. */
export function valueAtDottedPath(object: unknown, path: string): Json | undefined {
  // No chart nests as deep as the limit, which keeps the arguments of the call few.
  return valueAt(asFlux1Release(object).spec.values, ...path.split('.', 100));
}

/** Why a dotted path can name no value, with the likely fix. */
export function dottedPathError(path: string): string | undefined {
  const suggestion = path
    .replace(/[{}\s]/g, '')
    .replace(/^\$?\.*((spec\.values|Values)\.)?/, '')
    .split('.', 100)
    .filter(Boolean)
    .join('.');
  const fix = `write ${suggestion && suggestion.length < 200 ? `"${suggestion}"` : 'one such as "app.image"'}`;
  const at = (offset: number, what: string): string => `at character ${offset + 1}: ${what}; ${fix}`;

  if (path.trim() === '') return `the path is empty; ${fix}`;
  const brace = path.search(/[{}]/);
  if (brace !== -1) return at(brace, 'Flux 1 takes a dotted path below spec.values, without braces');
  if (/^\$($|[.[])/.test(path)) return at(0, 'Flux 1 takes a dotted path below spec.values, not a JSONPath');
  const dot = path.search(/^\.|(?<=\.)\.|\.$/);
  return dot === -1 ? undefined : at(dot, 'the dot leaves an empty key');
}

/** Where the parts of an image are, from the map that holds its `image` key. */
export type ImageParts = Partial<Record<'registry' | 'tag', FieldPath>> & { readonly repository: FieldPath };

export function imagePartsIn(holder: Json | undefined): ImageParts | undefined {
  if (!isObject(holder) || holder.image === undefined) return undefined;
  const base = isObject(holder.image) ? ['image'] : [];
  const repository = base.length > 0 ? ['image', 'repository'] : ['image'];
  if (!stringAt(holder, ...repository)) return undefined;
  const part = (name: string): FieldPath | undefined => (stringAt(holder, ...base, name) ? [...base, name] : undefined);
  return { registry: part('registry'), repository, tag: part('tag') };
}

/** Whether Flux 1 finds an image of this alias with no mapping: at the top of the values, or one key down. */
export function isFoundUnaided(object: unknown, alias: string): boolean {
  const { values } = asFlux1Release(object).spec;
  return imagePartsIn(valueAt(values, alias)) !== undefined || (alias === TOP_ALIAS && !!imagePartsIn(values));
}
