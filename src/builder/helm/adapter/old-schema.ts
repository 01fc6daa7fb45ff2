import type { Complaint, Problem } from '../result.js';

// Before 3.18.5, Helm prints a flat list of lines such as `- image.tag: Invalid type. Expected: string, given: integer`.

const CHART = /^(\S+):$/;
const LINE = /^- (?!at ')(.*?): (.*)/;
const ROOT = '(root)';
const OF_CHOICES = /^Must validate (?:one and only one|at least one) schema/;
// The lines after one of these say what is wrong.
const HEADING = /^Must validate (?:all the schemas|"then"|"else")/;

/** Undefined unless the lines are such a list. */
export function oldComplaintsIn(printed: readonly string[]): Complaint[] | undefined {
  const lines: { chart: string; field: string; text: string }[] = [];
  let chart = '';
  for (const line of printed.filter(Boolean)) {
    const [, field, text = ''] = LINE.exec(line) ?? [];
    if (field !== undefined) lines.push({ chart, field: field === ROOT ? '' : `${field}.`, text });
    else if (CHART.test(line)) chart = line.slice(0, -1);
    else return undefined;
  }
  if (lines.length === 0) return undefined;

  type Line = (typeof lines)[number];
  const isWithin = (inner: Line, outer: Line): boolean =>
    inner.chart === outer.chart && inner.field.startsWith(outer.field);
  const choices = lines.filter(({ text }) => OF_CHOICES.test(text));
  const reasons = lines.filter(({ text }) => !OF_CHOICES.test(text) && !HEADING.test(text));
  const unexplained = choices.filter((choice) => !reasons.some((reason) => isWithin(reason, choice)));
  return [...reasons, ...unexplained]
    .map((line) => ({
      chart: line.chart,
      steps: line.field.split('.').slice(0, -1),
      problem: problemIn(line.text, line.field),
      isOfOneChoice: choices.some((choice) => isWithin(line, choice)),
    }))
    .sort((one, other) => (JSON.stringify(one) < JSON.stringify(other) ? -1 : 1));
}

function problemIn(text: string, field: string): Problem {
  const unknown = /^Additional property (.*) is not allowed$/.exec(text)?.[1];
  if (unknown !== undefined) return { type: 'unknown-keys', keys: [unknown] };
  const missing = /^(.*) is required$/.exec(text)?.[1];
  if (missing !== undefined) return { type: 'missing-keys', keys: [missing] };
  const cause = text
    .replace(`${field.slice(0, -1)} must`, 'value must')
    .replace(/^Invalid type\. Expected: (.*), given: (.*)/, 'got $2, want $1')
    .replace(/^got integer/, 'got number')
    .replace(/^Does not match/, 'it does not match');
  return { type: 'wrong-value', cause, lacksQuotes: /^got (?:number|boolean), want .*string/.test(cause) };
}
