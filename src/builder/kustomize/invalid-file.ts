import { asObject } from '../../flux/views/common.js';
import type { BuildProblem, RepositoryFile } from '../../model/build.js';
import { SETTINGS_FILE } from '../../model/settings.js';
import { untextualKeyIn } from '../../syntax/go-yaml/bad-keys.js';
import { splitDocuments, yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { ReadError } from '../../syntax/go-yaml/read-error.js';
import { isObject, type Json } from '../../syntax/json.js';
import { decodeText, hasForeignBytes } from '../../syntax/text.js';
import { parseDocuments } from '../../syntax/yaml-file/documents.js';
import { valueOf } from '../../syntax/yaml-file/values.js';
import { CannotCheck } from '../stop.js';
import { type Artifact, IGNORE_FILE } from '../artifact.js';

const cause = 'build-file-invalid';
const REPEATED = 'this key is repeated; keep one';
const STRAY = 'if it is not meant for the cluster, leave it out with a kustomization.yaml or a .sourceignore';

/** For a kustomization.yaml that cannot be parsed. */
export function faultInConfig(file: RepositoryFile, error: unknown): BuildProblem {
  if (!(error instanceof ReadError))
    throw new CannotCheck('limit', `fluxgate cannot read ${file.path}; simplify its YAML`);
  const { problem = error } = parseDocuments(decodeText(file.read()), { isKustomization: true });
  return { cause, file, field: [], offset: problem.offset, message: problem.message };
}

/** Flux's default ignore rules do not know fluxgate's own file. */
export function faultInSettings(file: RepositoryFile, artifact: Artifact): BuildProblem {
  const remedy = `add the line "${SETTINGS_FILE}" to ${IGNORE_FILE}`;
  const defaults = artifact.defaultsInUse().map((line) => `"${line}"`);
  const more =
    defaults.length > 0 ? `, and also ${defaults.join(', ')}, since a first line ends Flux's default rules` : '';
  return { cause, file, field: [], message: `Flux takes this file for a manifest, and fails on it; ${remedy}${more}` };
}

export function encodingFaultIn(file: RepositoryFile): BuildProblem | undefined {
  if (!hasForeignBytes(file.read())) return undefined;
  const message = 'this file is not in UTF-8; save it in that encoding';
  return { cause, file, field: [], offset: decodeText(file.read()).indexOf('\ufffd'), message };
}

/** Why kustomize would refuse this file as a resource; undefined if nothing shows. */
export function faultInManifest(file: RepositoryFile): BuildProblem | undefined {
  const inEncoding = encodingFaultIn(file);
  if (inEncoding) return inEncoding;
  const { documents, problem } = parseDocuments(decodeText(file.read()));
  if (problem) return { cause, file, field: [], offset: problem.offset, message: problem.message };

  for (const [document, parsed] of documents.entries()) {
    const { value, problem: unreadable, repeatedKeys } = valueOf(parsed);
    const place = { file, document, field: [] };
    if (unreadable) return { cause, ...place, offset: unreadable.offset, message: unreadable.message };
    const [repeated] = repeatedKeys;
    if (repeated !== undefined) return { cause, ...place, offset: repeated, message: REPEATED };
    const lack = lackOf(value ?? null);
    if (lack) return { cause, ...place, message: `this is no Kubernetes object, as it ${lack}; ${STRAY}` };
  }
  return undefined;
}

export function repeatedKeyFault(file: RepositoryFile): BuildProblem | undefined {
  const { documents } = parseDocuments(decodeText(file.read()));
  const [offset] = documents.flatMap((parsed) => valueOf(parsed).repeatedKeys);
  return offset === undefined ? undefined : { cause, file, field: [], offset, message: REPEATED };
}

/** For a file that kustomize is not given, so only where Go's reader is known to refuse it. */
export function syntaxFaultIn(file: RepositoryFile): BuildProblem | undefined {
  try {
    for (const document of splitDocuments(decodeText(file.read()))) yamlToJson(document);
  } catch (error) {
    if (error instanceof ReadError && error.failure === 'syntax') return faultInManifest(file);
  }
  return undefined;
}

/** kustomize fails on such a key only when it prints the object, so it is looked for only then. */
export function untextualKeyFault(file: RepositoryFile): BuildProblem | undefined {
  const text = decodeText(file.read()).replaceAll('\r\n', '\n');
  for (const document of splitDocuments(text)) {
    const key = untextualKeyIn(document);
    if (!key) continue;
    const message = 'this key is read as a number or a boolean, which kustomize cannot print; quote it';
    return { cause, file, field: [], offset: offsetWithCrlf(file, text.indexOf(document) + key.start), message };
  }
  return undefined;
}

function offsetWithCrlf(file: RepositoryFile, offset: number): number {
  const text = decodeText(file.read());
  let shifted = offset;
  for (const { index } of text.matchAll(/\r\n/g)) if (index < shifted) shifted += 1;
  return shifted;
}

function lackOf(value: Json): string | undefined {
  if (value === null) return undefined;
  if (!isObject(value)) return 'is not a mapping';
  if (Object.keys(value).length === 0) return undefined;
  const { kind } = asObject(value);
  if (!kind) return 'has no kind';
  // kustomize takes a name of any type.
  const isNamed = isObject(value.metadata) && (value.metadata.name ?? '') !== '';
  return isNamed || kind.endsWith('List') ? undefined : 'has no metadata.name';
}
