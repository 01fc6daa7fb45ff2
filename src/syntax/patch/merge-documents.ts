import { readDocument, type YamlDocument } from '../go-yaml/document.js';
import type { Extent } from '../go-yaml/extent.js';
import { forEachMap, isMergeKey, type Mapping, mergedMaps, textOf, type YamlNode } from '../go-yaml/nodes.js';
import { ReadError } from '../go-yaml/read-error.js';
import { isNull, isNullOrEmpty } from '../go-yaml/scalar-type.js';
import { BAD_MERGE_MESSAGE, isTemplate, type Problem, problemAt, TEMPLATE_MESSAGE } from './problem.js';

/** In a strategic merge patch the first of two equal keys wins, and a map's own keys win over merged ones. */
export function nodeAt(node: YamlNode | undefined, name: string): YamlNode | undefined {
  if (node?.type !== 'map') return undefined;
  let merged: readonly Mapping[] | undefined;
  for (const pair of node.pairs) {
    if (textOf(pair.key) === name) return pair.value;
    if (isMergeKey(pair.key)) merged = mergedMaps(pair);
  }
  return merged?.map((map) => nodeAt(map, name)).find(Boolean);
}

const MAX_DOCUMENTS = 1000;
export const BAD_SEPARATOR = 'only a comment may follow ---; leave the three dashes alone on their line';

/** kustomize cuts the text at every line that starts with `---`, and reads one document from each piece. */
export function readPieces(text: string, start: number, extent: Extent): YamlDocument[] {
  const documents: YamlDocument[] = [];
  for (let from = start; ;) {
    const separator = text.indexOf('\n---', from);
    const lineEnd = separator === -1 ? -1 : text.indexOf('\n', separator + 1);
    const end = lineEnd === -1 ? text.length : separator + 1;
    documents.push(readDocument(text, { dialect: 'go-yaml-v3', start: from, end, extent }));
    if (lineEnd === -1) return documents;
    if (!/^\s*(?:#|$)/.test(text.slice(separator + '\n---'.length, lineEnd))) {
      throw new ReadError(BAD_SEPARATOR, separator + 1);
    }
    from = lineEnd + 1;
    if (documents.length === MAX_DOCUMENTS) {
      throw new ReadError(`the patch has more than ${MAX_DOCUMENTS} documents`, from, 'limit');
    }
  }
}

export interface MergeObjects {
  /** One for each object to patch: lists are unpacked and empty documents dropped. */
  readonly objects: Mapping[];
  readonly problems: Problem[];
}

export function mergeObjectsOf(documents: readonly YamlDocument[]): MergeObjects {
  const found: MergeObjects = { objects: [], problems: [] };
  for (const { root } of documents) {
    const items = documents.length === 1 ? wrappedItems(root) : undefined;
    for (const node of items ?? [root]) {
      checkMergeKeys(node, found.problems);
      collect(node, found);
    }
  }
  return found;
}

/** A List that is the only document is unwrapped before anything else in it is looked at. */
function wrappedItems(root: YamlNode): readonly YamlNode[] | undefined {
  const kind = textOf(nodeAt(root, 'kind'));
  if (kind !== 'List' && kind !== 'ResourceList') return undefined;
  const items = nodeAt(root, 'items');
  if (items?.type === 'list') return items.items;
  if (items?.type === 'map') return items.pairs.flatMap(({ key, value }) => [key, value]);
  return (items ?? nodeAt(root, 'functionConfig')) && [];
}

function checkMergeKeys(root: YamlNode, problems: Problem[]): void {
  forEachMap(root, ({ pairs }) => {
    let seen = false;
    for (const pair of pairs) {
      if (!isMergeKey(pair.key)) continue;
      if (seen) problems.push(problemAt(pair.key, 'a map has << twice; write one, with a list: <<: [*a, *b]'));
      else if (!mergedMaps(pair)) problems.push(problemAt(pair.key, BAD_MERGE_MESSAGE));
      seen = true;
    }
  });
}

function collect(node: YamlNode, found: MergeObjects): void {
  if (holdsNothing(node)) return;
  if (node.type !== 'map') {
    found.problems.push(problemAt(node, node.type === 'list' ? MIXED : NOT_A_PATCH));
    return;
  }
  const items = isList(node) ? nodeAt(node, 'items') : undefined;
  if (items === undefined) {
    if (!isList(node)) found.problems.push(...identityProblems(node));
    found.objects.push(node);
  } else if (items.type === 'list') {
    for (const item of items.items) collect(item, found);
  } else if (!isNull(items)) {
    found.problems.push(problemAt(items, 'items must be a list; start each object with "- "'));
  }
}

export function isList(node: YamlNode): boolean {
  return nameIn(nodeAt(node, 'kind')).endsWith('List');
}

function holdsNothing(node: YamlNode): boolean {
  if (node.type !== 'map') return isNullOrEmpty(node);
  return node.pairs.every((pair) => isMergeKey(pair.key) && mergedMaps(pair)?.every(holdsNothing));
}

const MIXED = 'a list cannot stand among strategic merge patches; give JSON operations a patches entry of their own';
const NOT_A_PATCH =
  'this is plain text; write a list of operations ("- op: ...") or an object with kind and metadata.name';

function nameIn(node: YamlNode | undefined): string {
  return node && !isNull(node) ? textOf(node) : '';
}

function identityProblems(object: Mapping): Problem[] {
  const kind = nodeAt(object, 'kind');
  const metadata = nodeAt(object, 'metadata');
  const name = nodeAt(metadata, 'name');
  if (!kind && nodeAt(object, 'op')) {
    return [problemAt(object, 'a JSON patch is a list; put "- " before op, and indent the other lines to match')];
  }
  if (!kind && nodeAt(object, 'patch')) {
    return [problemAt(object, 'a whole patches entry is inside the patch; keep only the text under its patch key')];
  }

  const problems: Problem[] = [];
  if (nameIn(kind) === '') problems.push(missing('kind', kind, object));
  if (nameIn(name) === '') problems.push(missing('metadata.name', name, metadata ?? object));
  return problems;
}

function missing(field: string, node: YamlNode | undefined, parent: YamlNode): Problem {
  if (node && isTemplate(node)) return problemAt(node, TEMPLATE_MESSAGE, 'template');
  const message = `a strategic merge patch needs ${field}; add it (with a target, any text will do)`;
  return problemAt(node ?? parent, message, 'identity');
}
