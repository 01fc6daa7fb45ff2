import { fluxDoes } from '../../flux/versions/flux.js';
import { holdsPlaceholder } from '../../model/build.js';
import { layerOf, placeOfValue, type ReleaseFault } from '../../model/release.js';
import { formatField, valueAt } from '../../syntax/json.js';
import { likelyKey, likelyWord } from '../charts/known-values.js';
import { placeOfTemplate, type RenderJob } from './job.js';
import { type Complaint, complaintsIn } from './schema-complaints.js';

export const SCHEMA_FAILURE = /^values don't meet the specifications of the schema/;

export const BROKEN_SCHEMA = /^values don't meet[^]*is not valid against metaschema/;

/** Then Helm's complaints are about the schema, and not about the values. */
export function brokenSchema(error: string, job: RenderJob): ReleaseFault {
  const pointer = [...error.matchAll(/- at '(.*?)': /g)].at(-1)?.[1] ?? '';
  const name = /^(\S+):$/m.exec(error)?.[1] ?? '';
  const part = job.found.chart.parts.find(({ prefix }) => prefix.at(-1) === name) ?? job.found.chart.parts[0];
  return {
    ...placeOfTemplate(job, `${part?.helmPath}/values.schema.json`),
    cause: 'chart-invalid',
    message: `values.schema.json is no valid JSON Schema at ${pointer}; correct it`,
    // Helm 3 is more lenient.
    doubtful: fluxDoes('usesHelm4', job.fluxVersion) !== 'yes',
  };
}

/** Helm's complaints, each at its value. Those that may come from an unknown value are left out. */
export function schemaFaults(error: string, job: RenderJob): ReleaseFault[] {
  const faults = complaintsIn(error, job.found.chart, job.values.composed).flatMap((complaint) => {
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
  const { original } = job.found;
  const meant = likelyKey(original, path, valueAt(job.values.composed, ...path)) ?? likelyWord(original, path);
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
