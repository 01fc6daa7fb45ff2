import { basename, dirname, resolve } from 'node:path';
import { isKustomizeConfig, KUSTOMIZATION_FILES } from '../flux/kustomize-config.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import { asObject } from '../flux/views/common.js';
import type { SourceFile, Tree } from '../model/file.js';
import { indexRelated } from '../model/related.js';
import { isObject, type JsonObject, listAt, stringAt, valueAt } from '../syntax/json.js';
import { append } from '../syntax/lists.js';

interface Kustomization {
  readonly folder: string;
  readonly namespace: string | undefined;
}

export function buildTree(files: readonly SourceFile[]): Tree {
  const includers = new Map<string, Kustomization[]>();
  const patchPaths = new Set<string>();
  const builtFolders = new Set<string>();
  const pathOf = new Map<JsonObject, string>();

  for (const file of files) {
    const path = resolve(file.path);
    for (const { value } of file.manifests) {
      if (!isObject(value)) continue;
      pathOf.set(value, path);
      if (!isKustomizeConfig(path, value) || !KUSTOMIZATION_FILES.includes(basename(path))) continue;
      const folder = dirname(path);
      builtFolders.add(folder);
      const kustomization = { folder, namespace: stringAt(value, 'namespace') };
      for (const name of namesIn(value, 'resources', 'bases')) append(includers, resolve(folder, name), kustomization);
      for (const name of namesIn(value, 'patches', 'patchesStrategicMerge')) patchPaths.add(resolve(folder, name));
    }
  }

  const inPatch = (object: JsonObject): boolean => patchPaths.has(pathOf.get(object) ?? '');
  const includersOf = (object: JsonObject): Kustomization[] => includers.get(pathOf.get(object) ?? '') ?? [];
  const patches = indexRelated([...pathOf.keys()].filter(inPatch));

  // The outermost kustomization that sets a namespace has the last word.
  const imposed = new Map<string, ReadonlySet<string | undefined>>();
  function namespacesImposedOn(path: string): ReadonlySet<string | undefined> {
    const known = imposed.get(path);
    if (known) return known;
    imposed.set(path, new Set([undefined]));
    const found = includers
      .get(path)
      ?.flatMap(({ folder, namespace }) => [...namespacesImposedOn(folder)].map((outer) => outer ?? namespace));
    if (found) imposed.set(path, new Set(found));
    return namespacesImposedOn(path);
  }

  /** The object's file, and each folder from which a Flux Kustomization would reach it. */
  function entryPointsOf(object: JsonObject): Set<string> {
    const file = pathOf.get(object) ?? '';
    const paths = new Set([file]);
    for (const path of paths) for (const { folder } of includers.get(path) ?? []) paths.add(folder);
    // Flux lists every file of a folder that has no kustomization.
    if (paths.size === 1 && !inPatch(object) && !builtFolders.has(dirname(file))) paths.add(dirname(file));
    return paths;
  }

  return {
    appliedTogether(one, other) {
      const ofOther = entryPointsOf(other);
      return [...entryPointsOf(one)].some((path) => ofOther.has(path));
    },
    related: indexRelated(pathOf.keys(), {
      complete: false,
      together(one, other) {
        if (inPatch(one) || inPatch(other)) return false;
        if (pathOf.get(one) === pathOf.get(other)) return true;
        return includersOf(one).some((kustomization) => includersOf(other).includes(kustomization));
      },
    }),
    isPatch: (file) => patchPaths.has(resolve(file.path)),
    isPatchedAt: (object, field) =>
      patches
        .named(asObject(object).kind ?? '', nameOf(object))
        .some((patch) => valueAt(patch, ...field) !== undefined),
    namespaceOf(object) {
      const candidates = [...namespacesImposedOn(pathOf.get(object) ?? '')].map((name) => name ?? namespaceOf(object));
      return new Set(candidates).size === 1 ? (candidates[0] ?? '') : '';
    },
  };
}

function namesIn(kustomization: JsonObject, ...lists: string[]): string[] {
  return lists
    .flatMap((list) => listAt(kustomization, list))
    .map((entry) => (typeof entry === 'string' ? entry : stringAt(entry, 'path')))
    .filter((name) => name !== undefined);
}
