import { childrenOf } from '../../syntax/json-tree.js';
import { isObject, type Json, type JsonObject, stepsOfPointer, stringAt, valueAt } from '../../syntax/json.js';
import { FetchFailed } from '../fetch/failure.js';
import {
  DEFAULT_DRAFT,
  type Draft,
  draftAt,
  idOfSchema,
  IDS,
  keywordsOf,
  LITERALS,
  REFERENCES,
  splitFragment,
  subschemasOf,
} from './schema-drafts.js';

/** A schema that has an address: the document, or one in it with an id. */
export interface Resource {
  readonly root: Json;
  readonly url: string;
  readonly draft: Draft;
}

/** A keyword that names another schema. */
export interface Link {
  readonly document: SchemaDocument;
  readonly schema: JsonObject;
  readonly keyword: string;
  readonly within: Resource;
}

const ADDRESSING = [...Object.keys(REFERENCES), ...IDS, '$schema'];
const NOWHERE = 'urn:fluxgate:nowhere';

/** One JSON document, and which of its maps are schemas. */
export class SchemaDocument {
  readonly top: Resource;
  hasChanged = false;
  private readonly resources = new Map<string, Resource>();
  private readonly schemas = new Map<Json | undefined, Resource>();
  private readonly links: Link[] = [];

  constructor(
    readonly root: Json,
    readonly url: string,
  ) {
    const outermost = { root, url, draft: DEFAULT_DRAFT };
    if (isObject(root)) this.visit(root, outermost);
    this.top = this.schemas.get(root) ?? outermost;
    this.resources.set(url, this.top);
    for (const resource of this.schemas.values()) this.resources.set(resource.url, resource);
  }

  /** Those that were found since the last call. */
  takeLinks(): Link[] {
    return this.links.splice(0);
  }

  resourceAt(url: string): Resource | undefined {
    return this.resources.get(url);
  }

  /** A pointer makes a schema of whatever it leads to, also of what lies under no keyword. */
  follow(start: Resource, pointer: string): void {
    let value: Json | undefined = start.root;
    let within = start;
    for (const step of stepsOfPointer(pointer)) {
      value = valueAt(value, Array.isArray(value) ? Number(step) : step);
      within = this.schemas.get(value) ?? within;
    }
    if (isObject(value)) this.visit(value, within);
  }

  set(schema: JsonObject, keyword: string, text: string): void {
    this.hasChanged ||= schema[keyword] !== text;
    schema[keyword] = text;
  }

  /**
   * Gives each id the name that `nameOf` has for it, and blanks every other address that is no link, so that safety does
   * not rest on Helm's taking the same maps for schemas. Only a literal keeps its own; the result says whether one did.
   */
  seal(nameOf: (url: string) => string): boolean {
    let hasLiteralAddress = false;
    const sealMap = (map: JsonObject, within: Resource | undefined, isLiteral: boolean): void => {
      for (const keyword of ADDRESSING) {
        const { address, fragment } = splitFragment(stringAt(map, keyword) ?? '');
        if (address === '' || (within && linkKeywords(within.draft).includes(keyword))) continue;
        if (within && IDS.includes(keyword)) this.set(map, keyword, nameOf(within.url) + fragment);
        else if (!within && isLiteral) hasLiteralAddress = true;
        else this.set(map, keyword, NOWHERE);
      }
    };
    const walk = (value: Json, isLiteral: boolean): void => {
      const within = this.schemas.get(value);
      if (isObject(value)) sealMap(value, within, isLiteral);
      for (const [step, inner] of childrenOf(value)) walk(inner, within ? LITERALS.includes(String(step)) : isLiteral);
    };
    walk(this.root, false);
    return hasLiteralAddress;
  }

  private visit(schema: JsonObject, outer: Resource): void {
    if (this.schemas.has(schema)) return;
    const within = this.resourceOf(schema, outer);
    this.schemas.set(schema, within);
    for (const keyword of linkKeywords(within.draft)) {
      if (typeof schema[keyword] === 'string') this.links.push({ document: this, schema, keyword, within });
    }
    for (const inner of subschemasOf(schema, within.draft)) this.visit(inner, within);
  }

  private resourceOf(schema: JsonObject, outer: Resource): Resource {
    const declared = draftAt(stringAt(schema, '$schema') ?? '') ?? outer.draft;
    // Below the root, `$schema` counts only beside an id.
    const draft = schema === this.root || idOfSchema(schema, declared) !== '' ? declared : outer.draft;
    const id = idOfSchema(schema, draft);
    return id === '' && schema !== this.root ? outer : { root: schema, url: resolved(id, outer.url), draft };
  }
}

function linkKeywords(draft: Draft): string[] {
  return [...keywordsOf(REFERENCES, draft), '$schema'];
}

/** Throws FetchFailed. */
export function resolved(address: string, base: string): string {
  if (address === '') return base;
  const url = URL.parse(address, base)?.href;
  // For Go, a relative address stays at a base that has no path, such as a URN.
  if (url === undefined && URL.canParse('.', base)) throw new FetchFailed('it holds an address that is no URL');
  return url ?? base;
}
