import { holdsPlaceholder } from '../../model/build.js';
import { layerOf, placeOfValue, type ReleaseFault } from '../../model/release.js';
import { type FieldPath, formatField, valueAt } from '../../syntax/json.js';
import { likelyKey } from '../charts/known-values.js';
import type { RenderJob } from './job.js';

export const SCHEMA_FAILURE = /^values don't meet the specifications of the schema/;

interface Complaint {
  readonly path: FieldPath;
  readonly text: string;
  /** It is about one of several forms that the schema allows. */
  readonly isOfOneChoice: boolean;
}

/** Helm's complaints, each at its value. Those that may come from an unknown value are left out. */
export function schemaFaults(error: string, job: RenderJob): ReleaseFault[] {
  const faults = complaintsIn(error, job).flatMap((complaint) => {
    const { path, text } = complaint;
    const keys = [...text.matchAll(/'((?:\\.|[^'\\])*)'/g)].map(([, key = '']) => key).sort();
    if (text.startsWith('additional propert')) {
      return keys.flatMap((key) => unknownKey({ ...complaint, path: [...path, key] }, job));
    }
    if (!isCertain(complaint, job, { isAboutKeys: text.startsWith('missing propert') })) return [];
    const subject = path.length > 0 ? formatField(path) : 'the values';
    const message = text.startsWith('missing propert')
      ? `the chart's schema requires ${keys.map((key) => formatField([...path, key])).join(' and ')}; set it`
      : `the chart's schema refuses ${subject}: ${withoutValue(text)}${adviceOn(text)}`;
    return { ...placeOfValue(job, path), cause: 'values-schema' as const, message };
  });
  return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
}

function unknownKey(complaint: Complaint, job: RenderJob): ReleaseFault[] {
  const { path, isOfOneChoice } = complaint;
  // An unknown source can neither add this key nor take it away.
  if (isOfOneChoice && !isCertain(complaint, job, { isAboutKeys: false })) return [];
  const meant = likelyKey(job.found.original, path, valueAt(job.values.composed, ...path));
  const message = `the chart's schema has no ${formatField(path)}; ${meant ? `write ${formatField(meant)}` : 'remove it'}`;
  return holdsPlaceholder(path) ? [] : [{ ...placeOfValue(job, path), cause: 'values-schema', message }];
}

function isCertain(
  { path, isOfOneChoice }: Complaint,
  { values }: RenderJob,
  { isAboutKeys }: { isAboutKeys: boolean },
): boolean {
  const value = valueAt(values.composed, ...(isOfOneChoice ? path.slice(0, 1) : path));
  if (holdsPlaceholder(value) && (isOfOneChoice || !isAboutKeys)) return false;
  if (values.unknown.length === 0) return true;
  // What is written inline wins over any source.
  return !isAboutKeys && !isOfOneChoice && typeof value !== 'object' && layerOf(values, path)?.origin === 'values';
}

/** Helm prints a tree for each chart. Below a choice of forms, the deepest line is of the form that came closest. */
function complaintsIn(error: string, { found, values }: RenderJob): Complaint[] {
  const leaves: (Complaint & { choice: unknown })[] = [];
  const above: { indent: number; text: string }[] = [];
  let prefix: FieldPath = [];
  const lines = error.split('\n').slice(1);
  for (const [index, line] of lines.entries()) {
    const chart = /^(\S+):$/.exec(line)?.[1];
    if (chart)
      prefix = found.chart.parts.find((part) => (part.prefix.at(-1) ?? found.chart.name) === chart)?.prefix ?? [];
    if (line.startsWith('invalid type for values'))
      leaves.push({ path: prefix, text: 'want a map', isOfOneChoice: false, choice: {} });
    const [, spaces, pointer = '', text = ''] = /^( *)- at '(.*?)': (.*)/.exec(line) ?? [];
    if (spaces === undefined) continue;

    while ((above.at(-1)?.indent ?? -1) >= spaces.length) above.pop();
    const choice = above.find((parent) => /oneOf|anyOf/.test(parent.text));
    above.push({ indent: spaces.length, text });
    if (lines[index + 1]?.startsWith(`${spaces}  - `)) continue;
    const path = pathOf(pointer, prefix, values.composed);
    leaves.push({ path, text, isOfOneChoice: choice !== undefined, choice: choice ?? {} });
  }
  const depthOf = ({ path, text }: Complaint): number => path.length + (/^(?:additional|missing)/.test(text) ? 0.5 : 0);
  const best = new Map<unknown, Complaint>();
  for (const leaf of leaves) {
    const rival = best.get(leaf.choice);
    if (!rival || depthOf(leaf) > depthOf(rival)) best.set(leaf.choice, leaf);
  }
  return [...best.values()];
}

function pathOf(pointer: string, prefix: FieldPath, values: unknown): FieldPath {
  const path = [...prefix];
  for (const step of pointer.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(Array.isArray(valueAt(values, ...path)) ? Number(key) : key);
  }
  return path;
}

/** A message never quotes a value. */
function withoutValue(text: string): string {
  return text
    .replace(/^'.*' (?=does not match pattern)/, 'it ')
    .replace(/^'.*' (is not valid [\w-]+).*/, 'it $1')
    .replace(/^(\w+): got \S+, want/, 'its $1 is');
}

function adviceOn(text: string): string {
  return /^got (?:number|boolean), want .*string/.test(text) ? '; quote it' : '';
}
