import { readDocument } from '../../syntax/go-yaml/document.js';
import type { YamlNode } from '../../syntax/go-yaml/nodes.js';
import { ReadError } from '../../syntax/go-yaml/read-error.js';
import { memoize } from '../../syntax/memoize.js';
import { LineIndex } from '../../syntax/text-position.js';

export type ValuesDocument =
  { readonly root: YamlNode; readonly unreadLine: number | undefined } | { readonly errorLine: number };

// The API server takes no larger ConfigMap or Secret.
const MAX_LENGTH = 1024 * 1024;

// Many releases share one ConfigMap.
const readOnce = memoize((text) => read(text.replaceAll('\r\n', '\n')), { characters: 2 * MAX_LENGTH });

/** Reads data as Helm reads a values file. Undefined where Go's reading is not certain. */
export function readValuesDocument(text: string): ValuesDocument | undefined {
  return text.length > MAX_LENGTH ? undefined : readOnce(text);
}

function read(text: string): ValuesDocument | undefined {
  const lineOf = (offset: number): number => new LineIndex(text).positionOf(offset).line;
  try {
    const { root, unread } = readDocument(text, { dialect: 'go-yaml-v2' });
    return { root, unreadLine: unread === undefined ? undefined : lineOf(unread) };
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    return error.failure === 'syntax' ? { errorLine: lineOf(error.offset) } : undefined;
  }
}

export function rootOf(text: string | undefined): YamlNode | undefined {
  const document = text ? readValuesDocument(text) : undefined;
  return document && 'root' in document ? document.root : undefined;
}
