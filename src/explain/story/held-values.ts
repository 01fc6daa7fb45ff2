import { parse } from 'yaml';
import { asRelease } from '../../flux/views/helm-release.js';
import {
  type FieldPath,
  formatField,
  isObject,
  type Json,
  type JsonObject,
  stringAt,
  valueAt,
} from '../../syntax/json.js';
import type { HeldSource } from '../judge/held-sources.js';

/** One value that a source has and the release does not, or the other way round. */
export interface HeldChange {
  /** Below the chart's values. Empty when the key holds no map to compare. */
  readonly path: string;
  readonly change: 'added' | 'changed' | 'removed';
  /** Only for a ConfigMap, and only on request. */
  readonly deployed?: Json;
  readonly held?: Json;
}

export interface HeldKey {
  readonly kind: string;
  readonly name: string;
  /** In the source's `data`. */
  readonly key: string;
  /** Empty when only comments, quotes or layout differ. */
  readonly changes: readonly HeldChange[];
}

export function heldKeysOf(release: JsonObject, held: HeldSource, showValues: boolean): HeldKey[] {
  const { kind, source: name } = held.pin;
  return held.keys.map((key) => {
    const [before, after] = [held.snapshot, held.source].map((object) => {
      const text = stringAt(object, 'data', key);
      return kind === 'Secret' && text !== undefined ? Buffer.from(text, 'base64').toString() : text;
    });
    const changes = compareTexts(before, after, targetPathOf(release, held, key));
    const mayShow = showValues && kind === 'ConfigMap';
    return { kind, name, key, changes: mayShow ? changes : changes.map(({ path, change }) => ({ path, change })) };
  });
}

function targetPathOf(release: JsonObject, { pin }: HeldSource, key: string): string | undefined {
  const entries = asRelease(release).spec.valuesFrom.filter(
    ({ kind, name }) => kind === pin.kind && name === pin.snapshot,
  );
  return entries.find(({ valuesKey, targetPath }) => targetPath && (valuesKey || 'values.yaml') === key)?.targetPath;
}

function compareTexts(before: string | undefined, after: string | undefined, targetPath?: string): HeldChange[] {
  // With a target path the whole text is one value, so no part of it may be shown as a key.
  if (targetPath) return [changeOf(targetPath, before, after)];
  const deployed = valuesIn(before);
  const held = valuesIn(after);
  return deployed && held ? [...compare([], deployed, held)] : [changeOf('', before, after)];
}

/** Undefined for anything but a map. Scalars stay text, so that `1.10` is shown as it was written. */
function valuesIn(text = ''): JsonObject | undefined {
  try {
    const values: unknown = parse(text, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' }) || {};
    // An alias may make a cycle, on which this throws.
    return isObject(values) ? (JSON.parse(JSON.stringify(values)) as JsonObject) : undefined;
  } catch {
    return undefined;
  }
}

/** Helm merges maps and replaces lists, so a list is one value. */
function* compare(path: FieldPath, deployed: Json | undefined, held: Json | undefined): Iterable<HeldChange> {
  const keys = new Set([deployed, held].flatMap((side) => (isObject(side) ? Object.keys(side) : [])));
  const bothAreMaps = [deployed, held].every((side) => side === undefined || isObject(side));
  if (bothAreMaps && keys.size > 0) {
    for (const key of keys) yield* compare([...path, key], valueAt(deployed, key), valueAt(held, key));
  } else if (JSON.stringify(deployed) !== JSON.stringify(held)) {
    yield changeOf(formatField(path), deployed, held);
  }
}

function changeOf(path: string, deployed: Json | undefined, held: Json | undefined): HeldChange {
  if (deployed === undefined) return { path, change: 'added', held };
  if (held === undefined) return { path, change: 'removed', deployed };
  return { path, change: 'changed', deployed, held };
}
