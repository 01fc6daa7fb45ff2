import { isDeepStrictEqual } from 'node:util';
import { PLACEHOLDER } from '../../model/build.js';
import { describeDoubt, type Doubt } from '../../model/doubt.js';
import { layerOf, placeOfValue, type ReleaseFault } from '../../model/release.js';
import type { GapCause } from '../../syntax/cannot-check.js';
import { describeType, nodesOf, withValues } from '../../syntax/json-tree.js';
import { type FieldPath, formatField, type Json, valueAt } from '../../syntax/json.js';
import { defaultsOf, isDeclared } from '../charts/known-values.js';
import type { TemplateRefusal } from '../helm/result.js';
import { CannotCheck } from '../stop.js';
import { doubtAboutFailure } from './failure-doubt.js';
import { placeOfTemplate, type RenderJob } from './job.js';
import { lacksNewerFunction } from './other-helm.js';

// Each costs a render.
const MAX_SUSPECTS = 8;

const GAP_BY_DOUBT: Record<Doubt['cause'], GapCause> = {
  variable: 'variable',
  'values-source': 'values',
  'helm-version': 'tool',
  schema: 'schema',
  'remote-base': 'offline',
  lookup: 'cluster',
  apis: 'cluster',
  'kube-version': 'cluster',
  'flux-version': 'cluster',
  'cluster-state': 'cluster',
};

/** Why a template fails, at the value or the line to change. Throws CannotCheck where Flux may not fail. */
export async function explainTemplate(refusal: TemplateRefusal, job: RenderJob): Promise<ReleaseFault> {
  const { found } = job;
  const { type, place: last, templates, cause } = refusal;
  const where = found.chart.pathOf(last.template) + (last.line > 0 ? `:${last.line}` : '');
  const fault = { cause: 'render-failed', message: `the chart fails in ${where}: ${cause}`, evidence: cause } as const;
  if (lacksNewerFunction(refusal, job)) throw new CannotCheck('tool', `${fault.message}; put a newer helm on PATH`);
  // No value can mend that.
  if (type === 'template-unparsable') return { ...fault, ...placeOfTemplate(job, last.template, last.line) };

  const misshapen = await misshapenValue(refusal, job);
  // The render without that value has shown that no `lookup` is to blame.
  const doubt = await doubtAboutFailure(job, misshapen ? [] : templates);
  const sources = doubt?.cause === 'values-source' ? ` (${job.values.unknown.join(' and ')})` : '';
  if (doubt)
    throw new CannotCheck(
      GAP_BY_DOUBT[doubt.cause],
      `${fault.message}; that may be because ${describeDoubt(doubt)}${sources}`,
    );
  if (misshapen) {
    const { path, value, usual } = misshapen;
    const shapes = `${formatField(path)} is ${describeType(value)} where the chart has ${describeType(usual)}`;
    return { ...fault, ...placeOfValue(job, path), message: `${shapes}, so ${fault.message}` };
  }

  const path = pathIn(refusal, job);
  const misplaced = path && misplacedValue(path, job);
  if (path && misplaced) {
    const message = `${fault.message}; it reads ${formatField(path)}, not ${formatField(misplaced)}`;
    return { ...fault, ...placeOfValue(job, misplaced), message };
  }
  const hasValues = Object.keys(job.values.composed).length > 0;
  const isAskedFor = type === 'template-refuses';
  const ofTemplate = placeOfTemplate(job, last.template, last.line);
  const blamesTemplate = ofTemplate.at && !isAskedFor && !(path ? layerOf(job.values, path.slice(0, 1)) : hasValues);
  const advice = path && isAskedFor && !cause.includes(formatField(path)) ? `; see the value ${formatField(path)}` : '';
  return {
    ...fault,
    ...(blamesTemplate ? ofTemplate : placeOfValue(job, path ?? [])),
    message: fault.message + advice,
  };
}

/** A value of another type than the chart's default, without which the failure is gone. */
async function misshapenValue(
  refusal: TemplateRefusal,
  { found, values, request, helm }: RenderJob,
): Promise<{ path: FieldPath; value: Json; usual: Json } | undefined> {
  const defaults = defaultsOf(found.chart);
  const suspects = [...nodesOf(values.composed)]
    .map((node) => ({ ...node, usual: valueAt(defaults, ...node.path) ?? null }))
    .filter(
      ({ value, usual }) => usual !== null && value !== PLACEHOLDER && describeType(value) !== describeType(usual),
    );
  for (const suspect of suspects.slice(0, MAX_SUSPECTS)) {
    const mended = withValues(values.composed, [{ path: suspect.path, value: undefined }]);
    const result = await helm.template({ ...request, values: mended, schemas: undefined });
    if (!isDeepStrictEqual(result, refusal)) return suspect;
  }
  return undefined;
}

/** For a value that the chart misses: the one that the author wrote a level off, under a key that the chart lacks. */
function misplacedValue(wanted: FieldPath, { found, values }: RenderJob): FieldPath | undefined {
  if (valueAt(values.composed, ...wanted) !== undefined) return undefined;
  const endsWith = (path: FieldPath, end: FieldPath): boolean => isDeepStrictEqual(path.slice(-end.length), end);
  const [only, second] = [...nodesOf(values.composed)]
    .map(({ path }) => path)
    .filter((path) => (endsWith(path, wanted) || endsWith(wanted, path)) && !isDeclared(found.chart, path));
  return second ? undefined : only;
}

/** The value that the failing expression, its line, or the `if` around a `fail` names. */
function pathIn({ type, place, expression = '' }: TemplateRefusal, { found }: RenderJob): FieldPath | undefined {
  if (type === 'template-prints-no-object') return undefined;
  const { template, line } = place;
  const lines = found.chart.textAt(found.chart.pathOf(template)).split('\n');
  const above = lines[line - 2] ?? '';
  const guard = type === 'template-refuses' && /\{\{-? *if /.test(above) ? above : '';
  const chain = [expression, lines[line - 1] ?? '', guard]
    .map((text) => /\.Values((?:\.\w+)+)/.exec(text)?.[1])
    .find(Boolean);
  const part = found.chart.parts.findLast(({ helmPath }) => template.startsWith(`${helmPath}/`));
  return chain === undefined ? undefined : [...(part?.prefix ?? []), ...chain.split('.').slice(1)];
}
