import { PastLimit } from '../../syntax/cannot-check.js';
import { type Json, stepsOfPointer, stringAt } from '../../syntax/json.js';
import { parseJson } from '../../syntax/value-limits.js';
import { FetchFailed, withoutLogins } from '../fetch/failure.js';
import type { ChartSupply } from './chart-supply.js';
import type { Chart } from './chart.js';
import { type Link, resolved, type Resource, SchemaDocument } from './schema-document.js';
import { isBuiltIn, LITERALS, SCHEMAS_BY_NAME, splitFragment } from './schema-drafts.js';

// Helm follows a schema's references itself, to any URL or file, at each render. So it is given none of the author's
// addresses. A remote document is fetched here, once, and named by its copy. An id becomes a URN, which Helm never loads.

export const SCHEMA_PATH = /^(?:charts\/[^/]+\/)*values\.schema\.json$/;
// The address that Helm gives a chart's schema.
export const OWN_URL = 'file:///values.schema.json';
const MAX_DOCUMENTS = 200;
// In place of a schema that is no JSON. It leads nowhere, and Helm refuses it wherever it would refuse the original.
const NO_JSON = '{';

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

type Supply = Pick<ChartSupply, 'schemaAt'>;

export async function localSchemas(chart: Chart, supply: Supply): Promise<LocalSchemas> {
  try {
    const own = new Map<string, SchemaDocument>();
    const broken = new Map<string, string>();
    for (const [path, bytes] of chart.contents) {
      if (!SCHEMA_PATH.test(path)) continue;
      const root = parsed(new TextDecoder().decode(bytes));
      if (root === undefined) broken.set(path, NO_JSON);
      else own.set(path, new SchemaDocument(root, OWN_URL));
    }
    const linker = new Linker(supply);
    await linker.link([...own.values()]);
    const changed = [...own].filter(([, document]) => document.hasChanged);
    return { rewritten: new Map([...textsOf(changed), ...broken]), copies: textsOf([...linker.copies.values()]) };
  } catch (error) {
    if (!(error instanceof FetchFailed || error instanceof PastLimit)) throw error;
    const unchecked = withoutLogins(`its values are not held against the chart's schema: ${error.message}`);
    return { rewritten: new Map(), copies: new Map(), unchecked };
  }
}

/** Rewrites the schemas of one chart, and fetches what they refer to. Rejects with FetchFailed or PastLimit. */
class Linker {
  /** By their URLs, each with its name in the folder. */
  readonly copies = new Map<string, readonly [string, SchemaDocument]>();
  private readonly urns = new Map<string, string>();
  private readonly waiting: Link[][] = [];
  private mayReachLiteral = false;

  constructor(private readonly supply: Supply) {}

  async link(own: readonly SchemaDocument[]): Promise<void> {
    for (const document of own) this.waiting.push(document.takeLinks());
    // It also visits the entries that it adds.
    for (const links of this.waiting) for (const link of links) await this.redirect(link);

    const all = [...own, ...[...this.copies.values()].map(([, copy]) => copy)];
    const haveLiteralAddress = all.map((document) => document.seal((url) => this.urnOf(url)));
    if (this.mayReachLiteral && haveLiteralAddress.includes(true))
      throw new FetchFailed('it may take a value under const or enum for a schema');
  }

  private async redirect(link: Link): Promise<void> {
    const { document, schema, keyword } = link;
    const { address, fragment } = splitFragment(stringAt(schema, keyword) ?? '');
    const name = keyword === '$schema' ? await this.nameOutside(address) : await this.nameOf(link, address, fragment);
    document.set(schema, keyword, name + fragment);
  }

  /** What Helm is given in place of a reference's address. */
  private async nameOf({ document, within }: Link, address: string, fragment: string): Promise<string> {
    const url = resolved(address, within.url);
    const embedded = url === within.url ? within : document.resourceAt(url);
    if (embedded) {
      this.follow(document, embedded, fragment);
      if (embedded === within) return fragment === '' ? '#' : '';
      return embedded.url === document.url ? this.nameOfTop(document) : this.urnOf(embedded.url);
    }
    const name = await this.nameOutside(url);
    const [, copy] = this.copies.get(url) ?? [];
    if (copy) this.follow(copy, copy.top, fragment);
    return name;
  }

  private nameOfTop({ url }: SchemaDocument): string {
    const [name] = this.copies.get(url) ?? [];
    return name === undefined ? OWN_URL : `${COPIES}/${name}`;
  }

  private async nameOutside(url: string): Promise<string> {
    if (isBuiltIn(url)) return url;
    if (url.startsWith('urn:')) return this.urnOf(url);
    if (!/^https?:/.test(url) || !URL.canParse(url))
      throw new FetchFailed(`it refers to ${url}, and fluxgate reads no file outside a chart`);
    const [, copy] = this.copies.get(url) ?? (await this.fetch(url));
    return this.nameOfTop(copy);
  }

  private async fetch(url: string): Promise<readonly [string, SchemaDocument]> {
    if (this.copies.size >= MAX_DOCUMENTS) throw new FetchFailed(`it refers to over ${MAX_DOCUMENTS} documents`);
    const bytes = await this.supply.schemaAt(url).catch((error: unknown) => {
      throw error instanceof FetchFailed ? new FetchFailed(`cannot fetch ${url}: ${error.message}`) : error;
    });
    const root = parsed(bytes.toString());
    if (root === undefined) throw new FetchFailed(`${url} is no JSON`);
    const document = new SchemaDocument(root, url);
    const copy = [`${this.copies.size}.json`, document] as const;
    this.copies.set(url, copy);
    this.waiting.push(document.takeLinks());
    return copy;
  }

  private follow(document: SchemaDocument, start: Resource, fragment: string): void {
    const pointer = decoded(fragment.slice(1));
    if (!pointer.startsWith('/')) return;
    const steps = stepsOfPointer(pointer);
    // A map of names that is taken for a schema makes keywords of those names.
    const endsAtNames = Object.hasOwn(SCHEMAS_BY_NAME, steps.at(-1) ?? '');
    this.mayReachLiteral ||= endsAtNames || steps.some((step) => LITERALS.includes(step));
    document.follow(start, pointer);
    this.waiting.push(document.takeLinks());
  }

  private urnOf(url: string): string {
    const urn = this.urns.get(url) ?? `urn:fluxgate:schema-${this.urns.size}`;
    this.urns.set(url, urn);
    return urn;
  }
}

/** Undefined where it is no JSON. */
function parsed(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof PastLimit) throw error;
    return undefined;
  }
}

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    // For Helm too, it leads nowhere.
    return '';
  }
}

function textsOf(documents: readonly (readonly [string, SchemaDocument])[]): Map<string, string> {
  return new Map(documents.map(([name, { root }]) => [name, JSON.stringify(root)]));
}
