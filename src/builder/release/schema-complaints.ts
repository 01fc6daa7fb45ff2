import { type FieldPath, type JsonObject, stepsOfPointer, valueAt } from '../../syntax/json.js';
import type { Chart } from '../charts/chart.js';

// Helm prints a tree of lines such as `- at '/image/tag': got number, want string`, under the name of each chart.

export interface Complaint {
  readonly path: FieldPath;
  readonly text: string;
  /** It is about one of several forms that the schema allows. */
  readonly isOfOneChoice: boolean;
}

interface Line {
  readonly indent: number;
  readonly path: FieldPath;
  readonly text: string;
  readonly below: Line[];
}

export function complaintsIn(error: string, chart: Chart, values: JsonObject): Complaint[] {
  const top: Line[] = [];
  const open: Line[] = [];
  let prefix: FieldPath = [];
  for (const printed of error.split('\n').slice(1)) {
    const name = /^(\S+):$/.exec(printed)?.[1];
    if (name) prefix = chart.parts.find((part) => (part.prefix.at(-1) ?? chart.name) === name)?.prefix ?? [];
    if (printed.startsWith('invalid type for values'))
      top.push({ indent: 0, path: prefix, text: 'want a map', below: [] });
    const [, spaces, pointer = '', text = ''] = /^( *)- at '(.*?)': (.*)/.exec(printed) ?? [];
    if (spaces === undefined) continue;

    const line = { indent: spaces.length, path: pathOf(pointer, prefix, values), text, below: [] };
    while ((open.at(-1)?.indent ?? -1) >= line.indent) open.pop();
    (open.at(-1)?.below ?? top).push(line);
    open.push(line);
  }
  return top.flatMap(complaintsOf);
}

function complaintsOf({ path, text, below }: Line): Complaint[] {
  if (below.length === 0) return [{ path, text, isOfOneChoice: false }];
  if (!/oneOf|anyOf/.test(text)) return below.flatMap(complaintsOf);

  // A form that wants another constant, such as another `type`, is not the one that the author meant.
  const forms = below
    .map(complaintsOf)
    .filter((form) => !form.some((one) => /^value must be (?!one of)/.test(one.text)));
  const [closest] = forms.sort((one, other) => depthOf(other) - depthOf(one) || one.length - other.length);
  const complaints = closest ?? [{ path, text: 'it has none of the allowed forms' }];
  return complaints.map((complaint) => ({ ...complaint, isOfOneChoice: true }));
}

/** How far the values got in a form. A complaint about a map's keys has got past the map's type. */
function depthOf(form: readonly Complaint[]): number {
  return Math.max(...form.map(({ path, text }) => path.length + (/^(?:additional|missing)/.test(text) ? 0.5 : 0)));
}

function pathOf(pointer: string, prefix: FieldPath, values: JsonObject): FieldPath {
  const path = [...prefix];
  for (const key of stepsOfPointer(pointer)) path.push(Array.isArray(valueAt(values, ...path)) ? Number(key) : key);
  return path;
}
