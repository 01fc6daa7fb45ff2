import { posix } from 'node:path';
import { kindOf } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import { shape, text, type ViewOf } from '../flux/view.js';
import type { RepositoryFile } from '../model/build.js';
import { objectsIn, splitDocuments } from '../syntax/go-yaml/to-json.js';
import type { JsonObject } from '../syntax/json.js';
import { decodeText } from '../syntax/text.js';
import { clampedPath, isWithin } from './artifact.js';
import type { Files } from './files.js';
import { CannotCheck } from './stop.js';

const instance = shape({
  sync: shape({ kind: text, name: text, path: text, url: text, ref: text }),
  distribution: shape({ version: text }),
});
export type Instance = ViewOf<typeof instance>;

// A FluxInstance, a release of flux-operator's chart for one, and a file with that chart's values.
const asInstance = shape({ spec: instance }).view;
const asValues = shape({ instance, spec: shape({ path: text, values: shape({ instance }) }) }).view;

// Parsing is slow, so it is spared where a word is missing that the object cannot do without.
const WORDS_OF_A_ROOT = ['kustomize.toolkit.fluxcd.io/', 'flux-system', 'path'];
const WORDS_OF_AN_INSTANCE = ['sync', 'path'];

export function instanceOf(value: JsonObject): Instance | undefined {
  if (value.kind === 'FluxInstance') return asInstance(value).spec;
  const { instance: own, spec } = asValues(value);
  return [own, spec.values.instance].find(({ sync, distribution }) => sync.path ?? distribution.version);
}

/** The paths that bootstrap's root Kustomizations and flux-operator sync, whether or not they exist here. */
export function namedEntries({ regular }: Files): string[] {
  const entries = new Set<string>();
  for (const [path, file] of regular) {
    if (!/\.ya?ml$/.test(path)) continue;
    const documents = [textOf(file)].filter(mayNameAnEntry).flatMap(splitDocuments).filter(mayNameAnEntry);
    const named = documents.flatMap((one) => objectsIn(one) ?? []).flatMap((value) => entryNamedBy(value) ?? []);
    // Before a cluster is bootstrapped, that file is a placeholder.
    if (named.length === 0 && path.endsWith('flux-system/gotk-sync.yaml'))
      named.push(posix.dirname(posix.dirname(path)));
    for (const entry of named) entries.add(clampedPath(entry));
  }
  return [...entries].sort();
}

export function existsIn({ regular }: Files, folder: string): boolean {
  for (const path of regular.keys()) if (path !== folder && isWithin(path, folder)) return true;
  return false;
}

function textOf(file: RepositoryFile): string {
  try {
    return decodeText(file.read());
  } catch (error) {
    // As outside a sparse checkout of a partial clone. A build that needs the file says so.
    if (error instanceof CannotCheck) return '';
    throw error;
  }
}

function mayNameAnEntry(content: string): boolean {
  return [WORDS_OF_A_ROOT, WORDS_OF_AN_INSTANCE].some((words) => words.every((word) => content.includes(word)));
}

function entryNamedBy(value: JsonObject): string | undefined {
  const isRoot =
    kindOf(value) === 'Kustomization' && nameOf(value) === 'flux-system' && namespaceOf(value) === 'flux-system';
  return isRoot ? asValues(value).spec.path : instanceOf(value)?.sync.path;
}
