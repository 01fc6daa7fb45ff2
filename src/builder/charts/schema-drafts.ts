import { childrenOf } from '../../syntax/json-tree.js';
import { type Json, type JsonObject, isObject } from '../../syntax/json.js';

// JSON Schema's drafts, as Helm 4's validator reads them: santhosh-tekuri/jsonschema 6, `draft.go`.

export type Draft = 4 | 6 | 7 | 2019 | 2020;

export const DEFAULT_DRAFT: Draft = 2020;

const DRAFTS = new Map<string, Draft>([
  ['draft-04/schema', 4],
  ['draft-06/schema', 6],
  ['draft-07/schema', 7],
  ['draft/2019-09/schema', 2019],
  ['draft/2020-12/schema', 2020],
  ['schema', DEFAULT_DRAFT],
]);
const VOCABULARY =
  /^draft\/(?:20(?:19-09|20-12)\/meta\/(?:core|applicator|validation|meta-data|content)|2019-09\/meta\/format|2020-12\/meta\/(?:unevaluated|format-annotation|format-assertion))$/;

// Each keyword with its first draft.
type Keywords = Readonly<Record<string, Draft>>;

/** They hold a schema, or a list of them. */
const APPLICATORS: Keywords = {
  not: 4,
  allOf: 4,
  anyOf: 4,
  oneOf: 4,
  additionalProperties: 4,
  items: 4,
  additionalItems: 4,
  propertyNames: 6,
  contains: 6,
  if: 7,
  then: 7,
  else: 7,
  unevaluatedProperties: 2019,
  unevaluatedItems: 2019,
  contentSchema: 2019,
  prefixItems: 2020,
};

/** They hold schemas under names, which are no keywords. */
export const SCHEMAS_BY_NAME: Keywords = {
  definitions: 4,
  properties: 4,
  patternProperties: 4,
  dependencies: 4,
  $defs: 2019,
  dependentSchemas: 2019,
};

export const REFERENCES: Keywords = { $ref: 4, $recursiveRef: 2019, $dynamicRef: 2020 };
export const IDS = ['$id', 'id'];
/** They hold values to compare with. */
export const LITERALS = ['const', 'enum'];

export function keywordsOf(keywords: Keywords, draft: Draft): string[] {
  return Object.entries(keywords).flatMap(([keyword, since]) => (since <= draft ? keyword : []));
}

export function draftAt(url: string): Draft | undefined {
  return DRAFTS.get(pathOfStandard(url));
}

/** Helm carries these documents, and loads any other. */
export function isBuiltIn(url: string): boolean {
  return draftAt(url) !== undefined || VOCABULARY.test(pathOfStandard(url));
}

function pathOfStandard(url: string): string {
  return /^https?:\/\/json-schema\.org\/([^#]*)#?$/.exec(url)?.[1] ?? '';
}

/** The address that a schema gives itself, as written and without a fragment. Empty if it gives none. */
export function idOfSchema(schema: JsonObject, draft: Draft): string {
  if (draft < 2019 && schema.$ref !== undefined) return '';
  const id = draft === 4 ? schema.id : schema.$id;
  return typeof id === 'string' ? splitFragment(id).address : '';
}

/** The fragment keeps its `#`. */
export function splitFragment(reference: string): { address: string; fragment: string } {
  const [address = ''] = reference.split('#', 1);
  return { address, fragment: reference.slice(address.length) };
}

export function subschemasOf(schema: JsonObject, draft: Draft): JsonObject[] {
  const held = (keywords: Keywords): (Json | undefined)[] =>
    keywordsOf(keywords, draft).map((keyword) => schema[keyword]);
  const named = held(SCHEMAS_BY_NAME).flatMap((map) => childrenOf(map).map(([, inner]) => inner));
  return [...held(APPLICATORS).flat(), ...named].filter(isObject);
}
