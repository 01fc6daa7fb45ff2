import type { Whereabouts } from '../result.js';

// kustomize wraps an error once for each step that led to it. The wrappers are taken off from the front, so that no
// text of a file, which the innermost error may quote, is taken for one.

const SILENT_WRAPPERS = [
  /^accumulating (?:resources|components): /,
  /^trouble configuring builtin \w+ with config: `\n(?:.*\n)*?`: /,
  /^Failed to read kustomization file under .*:\n/,
  /^merging from generator &\{.*?\}: /,
  /^(?:loading generator plugins|failed to load generator|loading KV pairs): /,
  /^plugin \S+ fails configuration: /,
  /^error unmarshaling JSON: while decoding JSON: /,
];
const FOLDER = /^(?:recursed accumulation of|couldn't make target for) path '(.*?)': /;
const ENTRY = /^(?:(?:accumulating|merging) resources from|recursed merging from path) '(.*?)': /;
// An entry is tried as a file and then as a folder, and both errors are told.
const BOTH_TRIES =
  /^accumulation err='([^]*?)': ((?:must build at directory|recursed |couldn't make target|expected kind|cycle detected|failed to run '|no 'git' program|hit \S+ timeout)[^]*)/;
const ONE_TRY = /^accumulation err='/;
const QUOTED = /^accumulateDirectory: "([^]*)"$/;
// It stands before what went wrong in printing it.
const WHOLE_OBJECT = /^map\[string\]interface \{\}(?:\(nil\)|\{.*\}): (?=yaml: |json: )/;

export interface Unwrapped extends Whereabouts {
  readonly innermost: string;
}

export function unwrap(error: string): Unwrapped {
  let unwrapped: Unwrapped = { folders: [], entry: undefined, innermost: error };
  for (let next = withoutOne(unwrapped); next; next = withoutOne(next)) unwrapped = next;
  return unwrapped;
}

function withoutOne(outer: Unwrapped): Unwrapped | undefined {
  const { folders, innermost: text } = outer;
  const after = ([wrapper]: RegExpExecArray): string => text.slice(wrapper.length);

  const folder = FOLDER.exec(text);
  if (folder) return { folders: [...folders, folder[1] ?? ''], entry: undefined, innermost: after(folder) };
  const entry = ENTRY.exec(text);
  if (entry) return { folders, entry: entry[1], innermost: after(entry) };
  const [, asFile, asFolder = ''] = BOTH_TRIES.exec(text) ?? [];
  if (asFile !== undefined) {
    const isFile = asFolder.startsWith('must build at directory');
    return { ...outer, innermost: isFile ? asFile : asFolder };
  }
  const quoted = QUOTED.exec(text)?.[1];
  if (quoted !== undefined) return { ...outer, innermost: unescaped(quoted) };
  const silent = [...SILENT_WRAPPERS, ONE_TRY, WHOLE_OBJECT].map((wrapper) => wrapper.exec(text)).find(Boolean);
  return silent ? { ...outer, innermost: after(silent) } : undefined;
}

function unescaped(quoted: string): string {
  return quoted.replace(/\\(["\\n])/g, (_, character: string) => (character === 'n' ? '\n' : character));
}
