import { childrenOf } from '../../syntax/json-tree.js';
import { isObject, type Json } from '../../syntax/json.js';
import { FetchFailed, withoutLogins } from '../fetch/failure.js';
import type { ChartSupply } from './chart-supply.js';
import type { Chart } from './chart.js';

// Helm follows a schema's references itself, to any URL or file, at each render. So each is fetched here, once, and
// the schemas are rewritten to name local copies.

const SCHEMA = 'values.schema.json';
// The address that Helm gives a chart's schema.
const OWN_URL = `file:///${SCHEMA}`;
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef', '$schema'];
// Helm has the drafts built in, and accepts anything for a URN.
const NEVER_LOADED =
  /^(?:https?:\/\/json-schema\.org\/(?:schema|draft-0[467]\/schema|draft\/20(?:19-09|20-12)\/[\w/-]+)$|urn:)/;
const MAX_DOCUMENTS = 200;

/** Stands in the rewritten schemas for the URL of the folder with the copies. */
export const COPIES = 'fluxgate-schema-copies';

export interface LocalSchemas {
  /** The chart's schemas that had to change, by their paths. */
  readonly rewritten: ReadonlyMap<string, string>;
  /** By their names in the folder. */
  readonly copies: ReadonlyMap<string, string>;
  /** Why Helm must not be given the schemas at all. */
  readonly unchecked?: string;
}

export async function localSchemas(chart: Chart, supply: ChartSupply): Promise<LocalSchemas> {
  const rewritten = new Map<string, string>();
  const copies = new Map<string, string>();
  const names = new Map<string, string>();
  const nameOf = (url: string): string => {
    if (!/^https?:/.test(url)) throw new FetchFailed(`it refers to ${url}, and fluxgate reads no file outside a chart`);
    if (!names.has(url)) names.set(url, `${names.size}.json`);
    if (names.size > MAX_DOCUMENTS) throw new FetchFailed(`it refers to over ${MAX_DOCUMENTS} documents`);
    return `${COPIES}/${names.get(url)}`;
  };

  try {
    for (const path of chart.files.keys()) {
      if (path !== SCHEMA && !path.endsWith(`/${SCHEMA}`)) continue;
      const schema = parsed(chart.textAt(path));
      if (redirect(schema, OWN_URL, nameOf)) rewritten.set(path, JSON.stringify(schema));
    }
    // It also visits the entries that it adds.
    for (const [url, name] of names) {
      const bytes = await supply.schemaAt(url).catch((error: unknown) => {
        throw error instanceof FetchFailed ? new FetchFailed(`cannot fetch ${url}: ${error.message}`) : error;
      });
      const schema = parsed(bytes.toString());
      redirect(schema, url, nameOf);
      copies.set(name, JSON.stringify(schema));
    }
    return { rewritten, copies };
  } catch (error) {
    if (!(error instanceof FetchFailed)) throw error;
    const unchecked = withoutLogins(`its values are not held against the chart's schema: ${error.message}`);
    return { rewritten: new Map(), copies: new Map(), unchecked };
  }
}

function parsed(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    // Helm's parser may read what this one cannot, and then follow references that were not seen.
    throw new FetchFailed('it is no JSON');
  }
}

/** Changes the references that leave the document. False when there are none. */
function redirect(document: Json, address: string, copyOf: (url: string) => string): boolean {
  const scopes = [...scopesIn(document, address)];
  const embedded = new Set(scopes.map(({ base }) => base).filter((base) => /^https?:/.test(base)));
  let hasChanged = false;
  for (const { schema, base } of scopes) {
    for (const key of REFERENCES) {
      const reference = schema[key];
      if (typeof reference !== 'string' || reference.startsWith('#')) continue;
      const url = resolved(reference, base);
      const fragment = /#.*/.exec(reference)?.[0] ?? '';
      if (NEVER_LOADED.test(url) || (url === OWN_URL && address === OWN_URL)) continue;
      // A copy has another address than its original, so even a reference to itself must name the copy.
      const isEmbedded = embedded.has(url) && address === OWN_URL;
      schema[key] = (isEmbedded ? url : copyOf(url)) + fragment;
      hasChanged = true;
    }
  }
  return hasChanged;
}

/** Each map, with the address that its references start from. */
function* scopesIn(value: Json, outer: string): Iterable<{ schema: Record<string, Json | undefined>; base: string }> {
  const id = isObject(value) ? value.$id : undefined;
  const base = typeof id === 'string' ? resolved(id, outer) : outer;
  if (isObject(value)) yield { schema: value, base };
  for (const [, child] of childrenOf(value)) yield* scopesIn(child, base);
}

function resolved(reference: string, base: string): string {
  return (URL.parse(reference, base)?.href ?? reference).replace(/#.*/, '');
}
