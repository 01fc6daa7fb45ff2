import type { YamlNode } from '../go-yaml/nodes.js';
import type { ReadFailure } from '../go-yaml/read-error.js';

/** Why a patch cannot be loaded. `identity` is a missing kind or name; `template` is `{{ }}` that YAML reads as a map. */
export type Cause = ReadFailure | 'identity' | 'template' | 'file-name';

export interface Problem {
  readonly cause: Cause;
  readonly offset: number;
  readonly message: string;
}

export const TEMPLATE_MESSAGE =
  'Helm does not render patches, and YAML reads {{ }} as a map inside a key; write the value itself';

export const BAD_MERGE_MESSAGE =
  '<< takes a map, an alias of one (*name), or a list of those; write one, or quote "<<"';

export function problemAt(node: YamlNode, message: string, cause: Cause = 'syntax'): Problem {
  return { cause, offset: node.start, message };
}

/** What `{{ .Values.x }}` is to YAML. */
export function isTemplate(node: YamlNode | undefined): boolean {
  return node?.type === 'map' && node.pairs[0]?.key.type === 'map';
}
