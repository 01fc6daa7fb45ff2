import { posix } from 'node:path';
import { map, shape, text } from '../../flux/view.js';
import { asObject } from '../../flux/views/common.js';
import type { BuiltPatch, RepositoryFile } from '../../model/build.js';
import { objectsIn, yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type Json, type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import { decodeText } from '../../syntax/text.js';
import { type Config, PATCH_LISTS } from './config.js';
import type { Inputs } from './inputs.js';
import { objectsPrinted } from './printed.js';
import type { KustomizeResult } from './result.js';

// A second run of kustomize tells where each object comes from. It asks for origins, and puts a probe before each patch:
// another with the same target, which only marks what it selects. The first run stays exactly as Flux's.

const ORIGIN = 'config.kubernetes.io/origin';
const PROBE = 'fluxgate-probe-';
// Such a patch may take its own mark away, and one that deletes may take those of all the others.
const REPLACES_ANNOTATIONS =
  /\/metadata(?:\/annotations)?["']?\s*(?:[,}]|$)|\$patch["']?\s*:\s*["']?replace|annotations["']?:\s*null/m;
const DELETES = /^[{\s]{0,2}["']?\$patch["']?\s*:\s*["']?delete/m;

const asOrigin = shape({ path: text, configuredIn: text, repo: text }).view;
const asPatchEntry = shape({ path: text, patch: text, target: map }).view;

/** An entry of a list of patches. */
export interface WrittenPatch extends Omit<BuiltPatch, 'selectsNothing'> {
  readonly config: Config;
  readonly list: string;
  readonly position: number;
}

/** What the second run tells of one printed object. */
export interface Traced {
  readonly file: RepositoryFile | undefined;
  /** The patches that selected it, by their positions among all. */
  readonly probes: ReadonlySet<number>;
}

export function patchesOf({ configs, files }: Inputs): WrittenPatch[] {
  const patchAt = (config: Config, list: string, written: Json, position: number): WrittenPatch => {
    const { path, patch, target } =
      typeof written === 'string' ? { path: written, patch: written, target: undefined } : asPatchEntry(written);
    const file = path === undefined ? undefined : files.get(posix.join(posix.dirname(config.path), path));
    const text = file ? decodeText(file.read()) : (patch ?? '');
    return { config, list, position, entry: config.placeOf([list, position]), file, text, target };
  };
  return configs.flatMap((config) =>
    PATCH_LISTS.flatMap((list) => listAt(config.value, list).map((written, at) => patchAt(config, list, written, at))),
  );
}

/** A kustomization.yaml as the second run is given it. */
export function withProbes(config: Config, patches: readonly WrittenPatch[], { root }: Inputs): JsonObject {
  const value = { ...config.value };
  if (config === root) value.buildMetadata = ['originAnnotations'];
  const inserted = new Map<string, Json[]>();
  for (const [probe, { config: owner, list, position, target }] of patches.entries()) {
    if (owner !== config) continue;
    const mark = [{ op: 'add', path: `/metadata/annotations/${PROBE}${probe}`, value: '' }];
    if (target) append(inserted, list, { target, patch: JSON.stringify(mark) });
    append(inserted, list, listAt(config.value, list)[position] ?? null);
  }
  return { ...value, ...Object.fromEntries(inserted) };
}

/** One for each printed object, in order; none if the run failed. */
export function readTrace(result: KustomizeResult, patches: readonly WrittenPatch[], inputs: Inputs): Traced[] {
  if (result.type !== 'printed') return [];
  return objectsPrinted(result.output).map(({ value }) => ({
    file: fileOf(value, inputs),
    probes: new Set(
      patches.flatMap((patch, probe) => (isMarked(value, probe) || isNamedBy(value, patch) ? probe : [])),
    ),
  }));
}

/** Then an object without a mark may have been selected all the same. */
export function mayLoseMarks(patches: readonly WrittenPatch[]): boolean {
  return patches.some(({ text }) => DELETES.test(text) || REPLACES_ANNOTATIONS.test(text));
}

function isMarked(object: JsonObject, probe: number): boolean {
  return asObject(object).metadata.annotations?.[PROBE + probe] !== undefined;
}

/** A patch without a target names its object itself, though a prefix may have changed that name since. */
function isNamedBy(object: JsonObject, patch: WrittenPatch): boolean {
  const { kind, metadata } = asObject(object);
  return objectsNamedBy(patch).some((one) => one.kind === kind && metadata.name?.includes(one.metadata.name ?? ''));
}

const objectsNamedBy = oncePer(({ target, text }: WrittenPatch) =>
  target ? [] : (objectsIn(text) ?? []).map(asObject),
);

function fileOf(object: Json, { root, files }: Inputs): RepositoryFile | undefined {
  const { path, configuredIn, repo } = asOrigin(
    yamlToJson(stringAt(asObject(object).metadata.annotations, ORIGIN) ?? ''),
  );
  return repo ? undefined : files.get(posix.join(posix.dirname(root.path), path ?? configuredIn ?? ''));
}
