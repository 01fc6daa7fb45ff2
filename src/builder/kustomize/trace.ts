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
import type { Kustomize } from './program.js';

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

export interface Origin {
  readonly file: RepositoryFile | undefined;
  readonly patches: readonly BuiltPatch[];
}

export interface Trace {
  /** One for each printed object, in order; none if the traced run failed. */
  readonly origins: readonly Origin[];
  readonly patches: readonly BuiltPatch[];
}

interface Probed extends Omit<BuiltPatch, 'selected'> {
  readonly config: Config;
  readonly list: string;
  readonly position: number;
  /** The objects in a patch that has no target. */
  readonly named: readonly ReturnType<typeof asObject>[];
}

/** `printed` are the objects of the first run. */
export async function trace(inputs: Inputs, printed: readonly JsonObject[], kustomize: Kustomize): Promise<Trace> {
  const probed = inputs.configs.flatMap((config) => patchesOf(config, inputs));
  const byName = probed.length === 0 ? originsByName(printed, inputs) : undefined;
  if (byName) return { origins: byName, patches: [] };

  const result = await kustomize.build(inputs, (config) => withProbes(config, probed, inputs));
  const objects = result.type === 'printed' ? objectsPrinted(result.output).map(({ value }) => value) : [];

  const selections = new Map<number, number[]>();
  for (const [index, object] of objects.entries()) {
    for (const probe of probesOn(object, probed)) append(selections, probe, index);
  }
  const marksMayBeLost =
    objects.length === 0 || probed.some(({ text }) => DELETES.test(text) || REPLACES_ANNOTATIONS.test(text));
  const patchesByObject = new Map<number, BuiltPatch[]>();
  const patches = probed.map(({ entry, file, text, target }, probe): BuiltPatch => {
    const selected = selections.get(probe) ?? [];
    // Without a target, kustomize itself insists on a match.
    const isUnknown = selected.length === 0 && (marksMayBeLost || !target);
    const patch = { entry, file, text, target, selected: isUnknown ? undefined : selected.length };
    for (const index of selected) append(patchesByObject, index, patch);
    return patch;
  });
  const origins = objects.map((object, index) => ({
    file: fileOf(object, inputs),
    patches: patchesByObject.get(index) ?? [],
  }));
  return { origins, patches };
}

/** Where nothing is patched, renamed or generated, each object's kind and name lead to its file without a second run. */
function originsByName(printed: readonly JsonObject[], { manifests, files }: Inputs): Origin[] | undefined {
  const holders = new Map<string, RepositoryFile[]>();
  for (const file of [...manifests].flatMap((path) => files.get(path) ?? [])) {
    for (const name of namesIn(file)) append(holders, name, file);
  }
  const candidates = printed.map((value) => holders.get(nameWithKind(value)) ?? []);
  const isPlain = holders.size === printed.length && candidates.every(({ length }) => length === 1);
  return isPlain ? candidates.map(([file]) => ({ file, patches: [] })) : undefined;
}

const namesIn = oncePer((file: RepositoryFile) => (objectsIn(decodeText(file.read())) ?? []).map(nameWithKind));

function nameWithKind(value: JsonObject): string {
  const { kind, metadata } = asObject(value);
  return `${kind} ${metadata.name}`;
}

function patchesOf(config: Config, { files }: Inputs): Probed[] {
  return PATCH_LISTS.flatMap((list) =>
    listAt(config.value, list).map((written, position) => {
      const { path, patch, target } =
        typeof written === 'string' ? { path: written, patch: written, target: undefined } : asPatchEntry(written);
      const file = path === undefined ? undefined : files.get(posix.join(posix.dirname(config.path), path));
      const text = file ? decodeText(file.read()) : (patch ?? '');
      const named = target ? [] : (objectsIn(text) ?? []).map(asObject);
      return { config, list, position, entry: config.placeOf([list, position]), file, text, target, named };
    }),
  );
}

function withProbes(config: Config, probed: readonly Probed[], { root }: Inputs): JsonObject {
  const value = { ...config.value };
  if (config === root) value.buildMetadata = ['originAnnotations'];
  const inserted = new Map<string, Json[]>();
  for (const [probe, { config: owner, list, position, target }] of probed.entries()) {
    if (owner !== config) continue;
    const mark = [{ op: 'add', path: `/metadata/annotations/${PROBE}${probe}`, value: '' }];
    if (target) append(inserted, list, { target, patch: JSON.stringify(mark) });
    append(inserted, list, listAt(config.value, list)[position] ?? null);
  }
  return { ...value, ...Object.fromEntries(inserted) };
}

function probesOn(object: Json, probed: readonly Probed[]): number[] {
  const { kind, metadata } = asObject(object);
  // A patch without a target names its object itself, though a prefix may have changed that name since.
  const isNamed = ({ named }: Probed): boolean =>
    named.some((one) => one.kind === kind && metadata.name?.includes(one.metadata.name ?? ''));
  const isMarked = (probe: number): boolean => metadata.annotations?.[PROBE + probe] !== undefined;
  return probed.flatMap((patch, probe) => (isMarked(probe) || isNamed(patch) ? probe : []));
}

function fileOf(object: Json, { root, files }: Inputs): RepositoryFile | undefined {
  const { path, configuredIn, repo } = asOrigin(
    yamlToJson(stringAt(asObject(object).metadata.annotations, ORIGIN) ?? ''),
  );
  return repo ? undefined : files.get(posix.join(posix.dirname(root.path), path ?? configuredIn ?? ''));
}
