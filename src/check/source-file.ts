import { existsSync } from 'node:fs';
import { basename, resolve, sep } from 'node:path';
import { Lexer } from 'yaml';
import { isKustomizeConfig, KUSTOMIZATION_FILES } from '../flux/kustomize-config.js';
import { shape, text } from '../flux/view.js';
import { asObject } from '../flux/views/common.js';
import type { Manifest, SkipReason, SourceFile } from '../model/file.js';
import { type FieldPath, type Json, listAt } from '../syntax/json.js';
import { commentMarkersOf, MARKER_WORD } from '../syntax/yaml-file/comment-markers.js';
import { parseDocuments, type SyntaxProblem } from '../syntax/yaml-file/documents.js';
import { valueOf } from '../syntax/yaml-file/values.js';
import type { Input } from './inputs.js';

// Parsing is nearly all of the work, so these decide first which files need it.
const FLUX_VERSION = /\bapiVersion["']?\s*:\s*(?:[&!]\S+\s+)?["']?(?:[a-z]+\.toolkit|helm)\.fluxcd\.io\\?\//;
const FLUX_OBJECT = /^apiVersion:.*\.fluxcd\.io\//m;
const KUSTOMIZE_VERSION = /^apiVersion:\s*["']?kustomize\.config\.k8s\.io\//m;
const VALUES_SOURCE = /\bkind["']?\s*:\s*["']?(?:ConfigMap|Secret)\b/;

const NOT_UTF8 = 'this character is not in UTF-8; save the file as UTF-8';

export function readSourceFile({ path, text, notUtf8 }: Input): SourceFile {
  const skip = (skipped: SkipReason): SourceFile => ({ path, text: '', manifests: [], skipped });
  const mentionsFlux = FLUX_VERSION.test(text);
  const hasMarkers = text.includes(MARKER_WORD);
  const isNamedKustomization = KUSTOMIZATION_FILES.includes(basename(path));
  const isKustomization = isNamedKustomization || KUSTOMIZE_VERSION.test(text);
  if (!mentionsFlux && !hasMarkers && !isKustomization && !VALUES_SOURCE.test(text)) return skip('notFlux');
  if (isChartTemplate(path, text)) return skip('template');

  // Many name the file of a Flux Kustomization as kustomize names its own.
  const isConfiguration = isNamedKustomization && !FLUX_OBJECT.test(text);
  const { manifests, problem } = notUtf8
    ? { manifests: [], problem: { offset: text.indexOf('\ufffd'), message: NOT_UTF8 } }
    : manifestsOf(text, { hasMarkers, isKustomization: isConfiguration });
  if (problem) {
    if (hasTemplateActions(text)) return skip('template');
    return mentionsFlux || isKustomization ? { path, text, manifests: [], problem } : skip('notFlux');
  }

  const readable = manifests.filter(({ value }) => !isEncrypted(value));
  const checked = readable.some(
    (manifest) =>
      isFluxObject(manifest.value) || isKustomizeConfig(path, manifest.value) || manifest.markers.length > 0,
  );
  if (checked) return { path, text, manifests };
  return { ...skip(readable.length < manifests.length ? 'encrypted' : 'notFlux'), manifests };
}

const asEncrypted = shape({ sops: shape({ mac: text }) }).view;

export function isEncrypted(value: Json): boolean {
  return asEncrypted(value).sops.mac !== undefined;
}

function isFluxObject(value: Json): boolean {
  return /^[a-z.]+\.fluxcd\.io\//.test(asObject(value).apiVersion ?? '');
}

export function manifestsOf(
  text: string,
  { hasMarkers, isKustomization }: { hasMarkers: boolean; isKustomization: boolean },
): { manifests: Manifest[]; problem?: SyntaxProblem } {
  const parsed = parseDocuments(text, { isKustomization });
  if (parsed.problem) return { manifests: [], problem: parsed.problem };

  const manifests: Manifest[] = [];
  for (const [index, document] of parsed.documents.entries()) {
    const { value = null, problem, repeatedKeys } = valueOf(document);
    if (problem) return { manifests: [], problem };
    const markers = hasMarkers ? commentMarkersOf(document, text) : [];
    manifests.push({ value, document: index, root: [], markers, repeatedKeys });
    for (const item of itemsOf(value, [])) manifests.push({ ...item, document: index, markers: [], repeatedKeys: [] });
  }
  return { manifests };
}

/** The objects of a List, or of the bare array that `jq` and jsonnet print. */
function* itemsOf(list: Json, root: FieldPath): Iterable<{ value: Json; root: FieldPath }> {
  if (!Array.isArray(list) && !asObject(list).kind?.endsWith('List')) return;
  const within = Array.isArray(list) ? [] : ['items'];
  for (const [index, value] of listAt(list, ...within).entries()) {
    if (asObject(value).kind === undefined) continue;
    yield { value, root: [...root, ...within, index] };
    yield* itemsOf(value, [...root, ...within, index]);
  }
}

// Such a file may parse, with its actions inside quotes, and still not be what reaches the cluster.
function isChartTemplate(path: string, text: string): boolean {
  if (!text.includes('{{')) return false;
  const steps = resolve(path).split(sep);
  return steps.some(
    (step, index) => step === 'templates' && existsSync([...steps.slice(0, index), 'Chart.yaml'].join(sep)),
  );
}

// `{{` and `{%` count only outside strings, where a HelmRelease's values may well hold them.
function hasTemplateActions(text: string): boolean {
  if (!/\{[{%]/.test(text)) return false;
  let previous = '';
  for (const lexeme of new Lexer().lex(text)) {
    // The lexer announces a scalar with this control character.
    if (lexeme === '\x1f') continue;
    if (previous === '{' && /^[{%]/.test(lexeme)) return true;
    if (/^[^\s"'#][^\n]*\{\{[^\n]*$/.test(lexeme)) return true;
    previous = lexeme;
  }
  return false;
}
