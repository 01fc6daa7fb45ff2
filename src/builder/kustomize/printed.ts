import { splitDocuments, yamlToJson } from '../../syntax/go-yaml/to-json.js';
import type { JsonObject } from '../../syntax/json.js';
import { memoize } from '../../syntax/memoize.js';

// The two sides of a change, and the clusters on one base, print mostly the same documents.
const valueOf = memoize((text) => yamlToJson(text) as JsonObject, { characters: 16_000_000 });

/** The objects in kustomize's output. They are shared between builds, so nothing may change them. */
export function objectsPrinted(output: string): { text: string; value: JsonObject }[] {
  return splitDocuments(output).map((text) => ({ text, value: valueOf(text) }));
}
