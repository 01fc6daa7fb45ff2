import { PastLimit } from './cannot-check.js';
import type { Json } from './json.js';

// These hold wherever a repository's or a tool's text becomes values, so the code that walks values may recurse.

/** The `yaml` package recurses, and runs out of stack at about 900 levels. Real manifests have under 50. */
export const MAX_VALUE_DEPTH = 500;

// go-yaml refuses a document of which more than 99 % comes from aliases.
const MAX_ALIAS_GROWTH = 100;
// Ten times what etcd stores in one object.
const MAX_ALIASED_LENGTH = 16 * 2 ** 20;

/** How many characters the aliases in a text may stand for. */
export function roomForAliases(text: string): number {
  return Math.min(MAX_ALIAS_GROWTH * text.length, MAX_ALIASED_LENGTH);
}

export function nestsTooDeep(): PastLimit {
  return new PastLimit(`a value nests deeper than ${MAX_VALUE_DEPTH} levels; flatten it`);
}

export function aliasesGrowTooMuch(): PastLimit {
  const limit = `over ${MAX_ALIAS_GROWTH} times as long, or add over ${MAX_ALIASED_LENGTH / 2 ** 20} MiB`;
  return new PastLimit(`aliases make a YAML document ${limit}; write it with fewer`);
}

/** For what another parser made of a text, which may share its parts or hold itself. Throws PastLimit. */
export function withinLimits(root: Json, text: string): Json {
  let room = text.length + roomForAliases(text);
  const visit = (value: Json | undefined, depth: number): void => {
    room -= typeof value === 'string' ? value.length + 1 : 1;
    if (room < 0) throw aliasesGrowTooMuch();
    if (typeof value !== 'object' || value === null) return;
    if (depth >= MAX_VALUE_DEPTH) throw nestsTooDeep();
    for (const inner of Object.values(value)) visit(inner, depth + 1);
  };
  if (text !== '') visit(root, 0);
  return root;
}

/** `JSON.parse` within the limits. */
export function parseJson(text: string): Json {
  return withinLimits(JSON.parse(text) as Json, text);
}
