import type { Doubt } from '../../../model/doubt.js';
import type { FieldPath } from '../../../syntax/json.js';
import { portName } from '../names.js';

/** A way in which a built-in object is refused though it fits its schema. */
export interface Conflict {
  readonly field: FieldPath;
  readonly message: string;
  /** The other fields that the verdict rests on. While one of them or `field` is partly unknown, there is none. */
  readonly restsOn?: readonly FieldPath[];
  readonly doubt?: Doubt;
}

/** For a field that takes a port's number or its name, and holds a text. */
export function* inPortText(text: string | undefined, field: FieldPath): Iterable<Conflict> {
  const wanted = text && portName(text);
  if (wanted) yield { field, message: `must be a number without quotes, or ${wanted}` };
}

/** Each item whose name an earlier one has. */
export function repeated<Item extends { readonly name: string | undefined }>(items: readonly Item[]): Item[] {
  const seen = new Set<string>();
  return items.filter(({ name }) => {
    if (!name) return false;
    const isRepeated = seen.has(name);
    seen.add(name);
    return isRepeated;
  });
}
