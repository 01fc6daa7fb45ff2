import { asObject } from '../../flux/views/common.js';
import { splitDocuments, yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type Json, type JsonObject, objectAt, valueAt } from '../../syntax/json.js';
import type { Kustomize } from '../kustomize/program.js';
import type { KustomizeResult } from '../kustomize/result.js';

// One post-renderer is one kustomize build. Before each patch goes a probe: another with the same target, which only
// marks what it selects.

const PROBE = 'fluxgate-probe-';

export interface PostRenderer {
  readonly patches: readonly Json[];
  readonly images: readonly Json[];
}

export interface Probed {
  readonly value: JsonObject;
  /** The positions of the patches whose target selected it. */
  readonly selectedBy: readonly number[];
}

export function runPostRenderer(
  kustomize: Kustomize,
  input: readonly string[],
  { patches, images }: PostRenderer,
  { probes = false } = {},
): Promise<KustomizeResult> {
  const entries = patches.flatMap((entry, position) => {
    const target = valueAt(entry, 'target');
    // Flux hands on these two fields alone, so a `path` must not reach kustomize.
    const own = { patch: valueAt(entry, 'patch'), target };
    return probes && target ? [{ patch: markOf(position), target }, own] : [own];
  });
  const files = Object.fromEntries(input.map((text, position) => [`helm-output-${position}.yaml`, text]));
  const config = { resources: Object.keys(files), sortOptions: { order: 'fifo' }, patches: entries, images };
  return kustomize.buildFiles({ ...files, 'kustomization.yaml': JSON.stringify(config) });
}

function markOf(position: number): string {
  return JSON.stringify([{ op: 'add', path: `/metadata/annotations/${PROBE}${position}`, value: '' }]);
}

/** The objects of an output, without their marks. */
export function probedIn(output: string): Probed[] {
  return splitDocuments(output).map((text) => {
    const value = yamlToJson(text) as JsonObject;
    const { annotations = {} } = asObject(value).metadata;
    const marks = Object.keys(annotations).filter((key) => key.startsWith(PROBE));
    for (const key of marks) delete annotations[key];
    if (Object.keys(annotations).length === 0) delete objectAt(value, 'metadata')?.annotations;
    return { value, selectedBy: marks.map((key) => Number(key.slice(PROBE.length))) };
  });
}

/** A patch that copies annotations has copied a mark too. */
export function holdsMarks(objects: readonly Probed[]): boolean {
  return objects.some(({ value }) => JSON.stringify(value).includes(PROBE));
}

/** A mark is a JSON patch, and such a patch makes a float of each number in its object. */
export function mayBeRounded(output: string): boolean {
  return /[:-] -?\d(?:\d{15}|[.\d]*e\+1[5-8])/.test(output);
}

/** The objects as they are just before a patch, and which of them it selects. Undefined if kustomize fails. */
export async function beforePatch(
  kustomize: Kustomize,
  input: readonly string[],
  patches: readonly Json[],
  position: number,
): Promise<{ all: JsonObject[]; selected: JsonObject[] } | undefined> {
  const target = valueAt(patches[position], 'target');
  const upTo = [...patches.slice(0, position), ...(target ? [{ target, patch: markOf(position) }] : [])];
  const result = await runPostRenderer(kustomize, input, { patches: upTo, images: [] });
  if (result.type !== 'printed') return undefined;
  const objects = probedIn(result.output);
  const selected = objects.filter(({ selectedBy }) => selectedBy.length > 0);
  return { all: objects.map(({ value }) => value), selected: selected.map(({ value }) => value) };
}
