import { posix } from 'node:path';
import { nameOf } from '../../flux/metadata.js';
import { typeOf } from '../../model/applied.js';
import type { RepositoryFile } from '../../model/build.js';
import type { ObjectId } from '../../model/object-id.js';
import { objectsIn } from '../../syntax/go-yaml/to-json.js';
import { type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import { decodeText } from '../../syntax/text.js';
import type { Config } from './config.js';
import type { Inputs } from './inputs.js';
import type { WrittenPatch } from './trace.js';

// What the manifests themselves tell of a build. Each answer saves a run of kustomize.

const NAME = /\bname["']?\s*:\s*["']?([^\s"',}]+)/g;
const GENERATOR_OF: Readonly<Record<string, string>> = { ConfigMap: 'configMapGenerator', Secret: 'secretGenerator' };
const RENAMER = /^(?:namePrefix|nameSuffix|replacements|transformers|generators)$/i;
const RENAMING_PATCH = /\/metadata\/name\b|allow(?:Name|Kind)Change/i;

/** The one manifest with the object's kind and name, where no other object can have been given them. */
export function manifestOf(object: JsonObject, inputs: Inputs): RepositoryFile | undefined {
  if (generatedNames(typeOf(object).kind, inputs).length > 0 || mayRename(inputs)) return undefined;
  const name = nameOf(object);
  const isIt = (written: JsonObject): boolean => written.kind === object.kind && nameOf(written) === name;
  const holders = (manifestsByName(inputs).get(name) ?? []).filter((file) => objectsOf(file).some(isIt));
  return holders.length === 1 ? holders[0] : undefined;
}

/** False only where no manifest or generator of that kind has that name, or one that may become it. */
export function mayHave({ kind, name }: ObjectId, inputs: Inputs): boolean {
  // No name stands for any.
  if (name === '' || mayRename(inputs)) return true;
  const mayBecomeIt = (written: string): boolean => written === name || written.includes('$');
  if (generatedNames(kind, inputs).some((start) => mayBecomeIt(start) || name.startsWith(`${start}-`))) return true;
  return manifestsIn(inputs)
    .filter((file) => textOf(file).includes(kind))
    .flatMap(objectsOf)
    .some((written) => written.kind === kind && mayBecomeIt(nameOf(written)));
}

/** Whether its kustomization.yaml has a manifest with all that the target says. A target also matches an old name. */
export function surelySelects({ config, target = {} }: WrittenPatch, inputs: Inputs): boolean {
  const isSelected = (written: JsonObject): boolean => {
    const fields: JsonObject = { ...typeOf(written), name: nameOf(written) };
    return Object.entries(target).every(([key, value]) => fields[key] === value);
  };
  const word = typeof target.name === 'string' ? target.name : '';
  const candidates = manifestsBelow(config, inputs).filter((file) => textOf(file).includes(word));
  return candidates.some((file) => objectsOf(file).some(isSelected));
}

export function manifestsIn({ manifests, files }: Inputs): RepositoryFile[] {
  return [...manifests].flatMap((path) => files.get(path) ?? []);
}

/** Without their hashes. */
function generatedNames(kind: string, { configs }: Inputs): string[] {
  const entries = configs.flatMap(({ value }) => listAt(value, GENERATOR_OF[kind] ?? ''));
  return entries.map((entry) => stringAt(entry, 'name') ?? '');
}

export const textOf = oncePer((file: RepositoryFile) => decodeText(file.read()));
const objectsOf = oncePer((file: RepositoryFile) => objectsIn(textOf(file)) ?? []);

const mayRename = oncePer(({ configs, files, root, hasRemote }: Inputs): boolean => {
  const hasRenamer = ({ value }: Config): boolean => Object.keys(value).some((key) => RENAMER.test(key) && value[key]);
  const texts = [JSON.stringify(root.value), ...[...files.values()].map(textOf)];
  return hasRemote || configs.some(hasRenamer) || texts.some((text) => RENAMING_PATCH.test(text));
});

/** By each name in their text, so that only a few are parsed. */
const manifestsByName = oncePer((inputs: Inputs) => {
  const index = new Map<string, RepositoryFile[]>();
  for (const file of manifestsIn(inputs)) {
    const names = [...textOf(file).matchAll(NAME)].map(([, name = '']) => name);
    for (const name of new Set(names)) append(index, name, file);
  }
  return index;
});

/** Those that it lists under `resources`, and those of the bases that it lists there. */
function manifestsBelow(config: Config, { configs, files }: Inputs): RepositoryFile[] {
  const byFolder = new Map(configs.map((one) => [posix.dirname(one.path), one]));
  const reached = new Set([config]);
  const manifests: RepositoryFile[] = [];
  // It also visits the entries that it adds.
  for (const { path, value } of reached) {
    for (const entry of listAt(value, 'resources').filter((one) => typeof one === 'string')) {
      const listed = posix.join(posix.dirname(path), entry).replace(/\/$/, '');
      const [base, file] = [byFolder.get(listed), files.get(listed)];
      if (base) reached.add(base);
      if (file) manifests.push(file);
    }
  }
  return manifests;
}
