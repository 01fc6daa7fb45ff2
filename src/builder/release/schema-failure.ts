import { FLUX_SINCE, fluxDoes } from '../../flux/versions/flux.js';
import { holdsPlaceholder } from '../../model/build.js';
import { type Doubt, RENDER_DOUBTS } from '../../model/doubt.js';
import { layerOf, placeOfValue, type ReleaseFault } from '../../model/release.js';
import { type FieldPath, formatField, valueAt } from '../../syntax/json.js';
import type { ChartPart } from '../charts/chart.js';
import { likelyKey, likelyWord } from '../charts/known-values.js';
import type { Complaint, SchemaRefusal } from '../helm/result.js';
import { placeOfTemplate, type RenderJob } from './job.js';
import { hasDisputedNulls, mayValidateOtherwise, withNullsAsInFlux } from './other-helm.js';

/** A complaint, by its path in the release's values. */
interface Placed extends Pick<Complaint, 'isOfOneChoice'> {
  readonly path: FieldPath;
}

const LENIENT: Doubt = { cause: 'flux-version', reason: `Flux before ${FLUX_SINCE.knowsNewSchemaDrafts} may take it` };

export function brokenSchema({ chart, pointer, cause }: SchemaRefusal, job: RenderJob): ReleaseFault {
  const where = pointer === undefined ? '' : ` at ${pointer}`;
  return {
    ...placeOfTemplate(job, `${partNamed(chart, job)?.helmPath}/values.schema.json`),
    cause: 'chart-invalid',
    message: `values.schema.json is no valid JSON Schema${where}: ${cause}; correct it`,
    doubt: fluxDoes('knowsNewSchemaDrafts', job.fluxVersion) === 'yes' ? undefined : LENIENT,
  };
}

/** Helm's complaints, each at its value. Those that may come from an unknown value are left out. */
export function schemaFaults(complaints: readonly Complaint[], job: RenderJob): ReleaseFault[] {
  const faults = complaints.flatMap((complaint) => faultsOf(complaint, job));
  return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
}

/** Doubts those that the Helm inside Flux may not find. */
export async function withHelmDoubts(faults: ReleaseFault[], job: RenderJob): Promise<ReleaseFault[]> {
  const doubted = (fault: ReleaseFault): ReleaseFault => ({ ...fault, doubt: RENDER_DOUBTS.helm });
  if (mayValidateOtherwise(job)) return faults.map(doubted);
  if (faults.length === 0 || !hasDisputedNulls(job)) return faults;
  const result = await job.helm.template(withNullsAsInFlux(job).request);
  const left = result.type === 'schema-unmet' ? schemaFaults(result.complaints, job) : [];
  return faults.map((fault) => (left.some(({ message }) => message === fault.message) ? fault : doubted(fault)));
}

function faultsOf(complaint: Complaint, job: RenderJob): ReleaseFault[] {
  const { problem, isOfOneChoice } = complaint;
  const path = pathOf(complaint, job);
  const ifCertain = (message: string, about: { isAboutKeys: boolean }): ReleaseFault[] =>
    isCertain({ path, isOfOneChoice }, job, about)
      ? [{ ...placeOfValue(job, path), cause: 'values-schema', message }]
      : [];

  switch (problem.type) {
    case 'unknown-keys':
      return problem.keys.flatMap((key) => unknownKey({ path: [...path, key], isOfOneChoice }, job));
    case 'missing-keys': {
      const fields = problem.keys.map((key) => formatField([...path, key])).join(' and ');
      return ifCertain(`the chart's schema requires ${fields}; set it`, { isAboutKeys: true });
    }
    case 'wrong-value': {
      const subject = path.length > 0 ? formatField(path) : 'the values';
      const advice = problem.lacksQuotes ? '; quote it' : '';
      return ifCertain(`the chart's schema refuses ${subject}: ${problem.cause}${advice}`, { isAboutKeys: false });
    }
  }
}

function partNamed(name: string, { found: { chart } }: RenderJob): ChartPart | undefined {
  return chart.parts.find(({ prefix }) => (prefix.at(-1) ?? chart.name) === name) ?? chart.parts[0];
}

function pathOf({ chart, steps }: Complaint, job: RenderJob): FieldPath {
  const path: FieldPath[number][] = [...(partNamed(chart, job)?.prefix ?? [])];
  const rest = [...steps];
  while (rest.length > 0) {
    const parent = valueAt(job.values.composed, ...path);
    // The older validator's paths do not tell a dot within a key from one between two.
    const last = rest.findIndex((_, at) => valueAt(parent, rest.slice(0, at + 1).join('.')) !== undefined);
    const step = rest.splice(0, job.helms.own.hasNewDrafts ? 1 : Math.max(last, 0) + 1).join('.');
    path.push(Array.isArray(parent) ? Number(step) : step);
  }
  return path;
}

function unknownKey(complaint: Placed, job: RenderJob): ReleaseFault[] {
  const { path, isOfOneChoice } = complaint;
  // An unknown source can neither add this key nor take it away.
  if (isOfOneChoice && !isCertain(complaint, job, { isAboutKeys: false })) return [];
  const { original } = job.found;
  const meant = likelyKey(original, path, valueAt(job.values.composed, ...path)) ?? likelyWord(original, path);
  const message = `the chart's schema has no ${formatField(path)}; ${meant ? `write ${formatField(meant)}` : 'remove it'}`;
  return holdsPlaceholder(path) ? [] : [{ ...placeOfValue(job, path), cause: 'values-schema', message }];
}

function isCertain(
  { path, isOfOneChoice }: Placed,
  { values }: RenderJob,
  { isAboutKeys }: { isAboutKeys: boolean },
): boolean {
  const value = valueAt(values.composed, ...(isOfOneChoice ? path.slice(0, 1) : path));
  if (holdsPlaceholder(value) && (isOfOneChoice || !isAboutKeys)) return false;
  if (!values.isOpen) return true;
  // What is written inline wins over any source.
  return !isAboutKeys && !isOfOneChoice && typeof value !== 'object' && layerOf(values, path)?.origin === 'values';
}
