import { WITHHELD } from '../../builder/stop.js';
import { typeOf } from '../../model/applied.js';
import { allObjectsOf, type Build } from '../../model/build.js';
import { counterparts, MASKED, maskMoved } from '../../model/masking.js';
import { formatId, idOf } from '../../model/object-id.js';
import { nodesOf } from '../../syntax/json-tree.js';
import { isObject, type Json, type JsonObject, listAt, valueAt } from '../../syntax/json.js';

// All that is printed of a build leaves through here. Each text is masked unless it is named below, so one that is
// added to a report later is safe.

// fluxgate's own words, and places in the repository's files. A `digest` is compared, and never printed.
const OWN = [
  'cluster',
  'rule',
  'severity',
  'doubt',
  'cause',
  'file',
  'excerpt',
  'action',
  'change',
  'fate',
  'loses',
  'digest',
];
// These hold any JSON of the user's.
const VALUES = ['value', 'before', 'after'];
// These say what a row is about.
const NAMES = ['apiVersion', 'kind', 'namespace', 'name', 'release', 'field'];
const SENTENCES = ['message', 'reason', 'reasons'];

const WORD = /[\p{L}\p{N}]+/gu;

/** The same tables as the command made of a build with other data in every Secret. */
export interface Twin<Tables> {
  readonly tables: Tables;
  readonly builds: readonly Build[];
}

/** `tables` is JSON: lists of rows, which may hold more such lists. */
export function withoutSecrets<Tables extends object>(tables: Tables, twins: readonly Twin<Tables>[]): Tables {
  if (twins.length === 0) return tables;
  const exit = new Exit(twins.flatMap(({ builds }) => builds));
  const others = twins.map((twin) => twin.tables as JsonObject);
  return exit.row(tables as JsonObject, others) as Tables;
}

class Exit {
  private publicWords: ReadonlySet<string> | undefined;

  constructor(private readonly builds: readonly Build[]) {}

  row(row: JsonObject, twins: readonly Json[]): JsonObject {
    const entries = Object.entries(row).map(([key, value]) => {
      const isAbsent = value === undefined || value === null;
      return [key, isAbsent ? value : this.cell(key, value, twins)] as const;
    });
    return Object.fromEntries(entries);
  }

  private cell(key: string, value: Json, twins: readonly Json[]): Json {
    const others = twins.map((twin) => valueAt(twin, key)).filter((other) => other !== undefined);
    if (VALUES.includes(key)) return maskMoved(value, others);
    if (OWN.includes(key)) return value;
    if (!Array.isArray(value)) return this.item(key, value, others);
    const lists = others.map((other) => listAt(other));
    const paired = counterparts(value, lists);
    return value.map((item, at) => this.item(key, item, paired[at] ?? []));
  }

  private item(key: string, item: Json, others: readonly Json[]): Json {
    if (isObject(item)) return this.row(item, others);
    if (typeof item !== 'string') return item;
    if (others.length === 0 && NAMES.includes(key)) return item.replace(WORD, (word) => this.ifPublic(word));
    const shown = others.includes(WITHHELD) ? MASKED : maskMoved(item, others);
    return shown === MASKED && SENTENCES.includes(key) ? WITHHELD : shown;
  }

  /** A row that only the real data gives is still about objects and keys that the twins have. */
  private ifPublic(word: string): string {
    this.publicWords ??= new Set(this.builds.flatMap(namesIn).flatMap((name) => name.match(WORD) ?? []));
    return this.publicWords.has(word) ? word : MASKED;
  }
}

function namesIn(build: Build): string[] {
  const objects = allObjectsOf(build).map(({ value }) => value);
  const values = build.releases.map((release) => release.values.composed);
  const steps = [...objects, ...values].flatMap((value) => [...nodesOf(value)].map(({ path }) => String(path.at(-1))));
  const ids = objects.flatMap((value) => [formatId(idOf(value)), typeOf(value).apiVersion]);
  return [...new Set(['values', ...steps, ...ids])];
}
