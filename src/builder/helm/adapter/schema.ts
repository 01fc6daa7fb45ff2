import { stepsOfPointer } from '../../../syntax/json.js';
import { MachineFailed, systemReasonIn } from '../../machine.js';
import { oneLine } from '../../one-line.js';
import type { Complaint, HelmRefusal, Problem } from '../result.js';
import { oldComplaintsIn } from './old-schema.js';

// Helm prints a tree of lines such as `- at '/image/tag': got number, want string`, under the name of each chart. Lines
// beside each other come in any order, except the forms of a `oneOf` or an `anyOf`.

const HEADING = "values don't meet the specifications of the schema";
const CHART = /^(\S+):$/;
const LINE = /^( *)- at '(.*?)': (.*)/;
const QUOTED = /'((?:\\.|[^'\\])*)'/g;

interface Line {
  readonly indent: number;
  readonly chart: string;
  readonly pointer: string;
  readonly text: string;
  readonly below: Line[];
}

type Leaf = Pick<Line, 'chart' | 'pointer' | 'text'> & Pick<Complaint, 'isOfOneChoice'>;

/** Throws MachineFailed. */
export function schemaRefusalIn(error: string): HelmRefusal | undefined {
  if (!error.startsWith(HEADING)) return undefined;
  const printed = error.trimEnd().split('\n').slice(1);
  const old = oldComplaintsIn(printed);
  if (old) return { type: 'schema-unmet', complaints: old };
  const flawAt = printed.findIndex((text) => text !== '' && !CHART.test(text) && !LINE.test(text));
  const flaw = printed[flawAt];
  if (flaw === undefined) return { type: 'schema-unmet', complaints: leavesIn(printed).map(complaintOf) };

  const reason = flaw.startsWith('failing loading') ? systemReasonIn(flaw) : undefined;
  if (reason) throw new MachineFailed(`cannot run: ${reason}`);
  const chart = CHART.exec(printed[flawAt - 1] ?? '')?.[1] ?? '';
  if (flaw === 'unexpected EOF') return { type: 'schema-invalid', chart, cause: 'it is no JSON in UTF-8' };
  const isOfOwnFile = flaw.includes('"file:///values.schema.json#');
  if (!isOfOwnFile) return { type: 'schema-unreadable' };

  // Then the lines below are about the schema, and not about the values.
  const first = flaw.includes('is not valid against metaschema') ? leavesIn(printed.slice(flawAt))[0] : undefined;
  const cause = oneLine(first?.text ?? flaw.replaceAll('file:///values.schema.json', ''));
  return { type: 'schema-invalid', chart, pointer: first?.pointer, cause };
}

function leavesIn(printed: readonly string[]): Leaf[] {
  const top: Line[] = [];
  const open: Line[] = [];
  let chart = '';
  for (const one of printed) {
    chart = CHART.exec(one)?.[1] ?? chart;
    const [, spaces, pointer = '', text = ''] = LINE.exec(one) ?? [];
    if (spaces === undefined) continue;

    const line = { indent: spaces.length, chart, pointer, text, below: [] };
    while ((open.at(-1)?.indent ?? -1) >= line.indent) open.pop();
    (open.at(-1)?.below ?? top).push(line);
    open.push(line);
  }
  const keyOf = (leaf: Leaf): string =>
    JSON.stringify([leaf.chart, leaf.pointer, problemIn(leaf.text), leaf.isOfOneChoice]);
  const keyed = top.flatMap(leavesOf).map((leaf) => ({ leaf, key: keyOf(leaf) }));
  return keyed.sort((one, other) => (one.key < other.key ? -1 : 1)).map(({ leaf }) => leaf);
}

function leavesOf({ chart, pointer, text, below }: Line): Leaf[] {
  // The lines below a key's name take it for a value.
  if (below.length === 0 || text.startsWith('invalid propertyName'))
    return [{ chart, pointer, text, isOfOneChoice: false }];
  if (!/oneOf|anyOf/.test(text)) return below.flatMap(leavesOf);

  // A form that wants another constant, such as another `type`, is not the one that the author meant.
  const forms = below.map(leavesOf).filter((form) => !form.some((one) => /^value must be (?!one of)/.test(one.text)));
  const [closest] = forms.sort((one, other) => depthOf(other) - depthOf(one) || one.length - other.length);
  const leaves = closest ?? [{ chart, pointer, text: 'it has none of the allowed forms' }];
  return leaves.map((leaf) => ({ ...leaf, isOfOneChoice: true }));
}

/** How far the values got in a form. A complaint about a map's keys has got past the map's type. */
function depthOf(form: readonly Leaf[]): number {
  const depths = form.map(({ pointer, text }) => {
    const isAboutKeys = problemIn(text).type !== 'wrong-value';
    return stepsOfPointer(pointer).length + (isAboutKeys ? 0.5 : 0);
  });
  return depths.reduce((one, other) => Math.max(one, other), 0);
}

function complaintOf({ chart, pointer, text, isOfOneChoice }: Leaf): Complaint {
  return { chart, steps: stepsOfPointer(pointer), problem: problemIn(text), isOfOneChoice };
}

function problemIn(text: string): Problem {
  const keys = [...text.matchAll(QUOTED)].map(([, key = '']) => key).sort();
  if (text.startsWith('additional propert')) return { type: 'unknown-keys', keys };
  if (text.startsWith('missing propert')) return { type: 'missing-keys', keys };
  const cause = text
    .replace(/^'.*' (?=does not match pattern)/, 'it ')
    .replace(/^'.*' (is not valid [\w-]+).*/, 'it $1')
    .replace(/^(\w+): got \S+, want/, 'its $1 is');
  return { type: 'wrong-value', cause, lacksQuotes: /^got (?:number|boolean), want .*string/.test(text) };
}
