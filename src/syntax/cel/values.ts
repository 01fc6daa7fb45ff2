import type { CelInput, CelMap, CelValue } from '@bufbuild/cel';
import { memoize } from '../memoize.js';
import { charge } from './cost.js';
import { environment } from './environment.js';
import { cel } from './library.js';

/** Stands in JSON for a value that a schema gives another type than its JSON has. */
export class Converted {
  constructor(
    readonly type: 'double' | 'duration' | 'timestamp',
    readonly raw: string | number,
  ) {}
}

const INT_LIMIT = 2 ** 63;

/** JSON as CEL sees it. The fields of a map are converted when they are read, as most never are. */
export function toCelValue(json: unknown): CelValue {
  if (typeof json === 'string' || typeof json === 'boolean' || typeof json === 'bigint') return json;
  if (typeof json === 'number') return Number.isInteger(json) && Math.abs(json) < INT_LIMIT ? BigInt(json) : json;
  if (typeof json !== 'object' || json === null) return null;
  if (json instanceof Converted) return convert(json);
  if (Array.isArray(json)) return cel().celList(json.map(toCelValue));
  return mapOf(json as Record<string, unknown>);
}

// The library makes durations and timestamps only within an evaluation.
const conversionTo = memoize((type) => cel().plan(environment(), cel().parse(`${type}(raw)`)));

function convert({ type, raw }: Converted): CelValue {
  const result = conversionTo(type)({ raw });
  if (cel().isCelError(result)) throw new Error(`${String(raw)} is no ${type}`);
  return result;
}

function mapOf(object: Record<string, unknown>): CelMap {
  const fields = new Fields(object);
  const map = cel().celMap(fields as unknown as ReadonlyMap<string, CelInput>);
  // The library takes a field that holds null for a missing one. Kubernetes does not.
  map.has = (key) => fields.has(key);
  return map;
}

/** As much of a Map as the library uses. */
class Fields {
  private converted: Map<string, CelValue> | undefined;
  private names: string[] | undefined;

  constructor(private readonly object: Record<string, unknown>) {}

  get size(): number {
    return this.keys().length;
  }

  has(key: unknown): key is string {
    return typeof key === 'string' && Object.hasOwn(this.object, key) && this.object[key] !== undefined;
  }

  get(key: unknown): CelValue | undefined {
    if (!this.has(key)) {
      // The library then searches all keys for an unsigned twin of the number.
      if (typeof key === 'bigint') charge(this.size);
      return undefined;
    }
    const json = this.object[key];
    if (typeof json !== 'object') return toCelValue(json);
    this.converted ??= new Map();
    if (!this.converted.has(key)) this.converted.set(key, toCelValue(json));
    return this.converted.get(key);
  }

  /** Sorted, so that a file and the stored object give the same result. */
  keys(): string[] {
    this.names ??= Object.keys(this.object)
      .filter((key) => this.has(key))
      .sort();
    return this.names;
  }

  values(): (CelValue | undefined)[] {
    return this.keys().map((key) => this.get(key));
  }

  entries(): [string, CelValue | undefined][] {
    return this.keys().map((key) => [key, this.get(key)]);
  }
}
