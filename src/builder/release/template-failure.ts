import { isDeepStrictEqual } from 'node:util';
import { holdsPlaceholder } from '../../model/build.js';
import { layerOf, placeOfValue, type ReleaseFault } from '../../model/release.js';
import { describeType, nodesOf, withValues } from '../../syntax/json-tree.js';
import { type FieldPath, formatField, type Json, valueAt } from '../../syntax/json.js';
import { defaultsOf, isDeclared } from '../charts/known-values.js';
import { CannotCheck } from '../stop.js';
import { doubtAboutTemplate, doubtAboutValues, placeOfTemplate, type RenderJob } from './job.js';

const PLACE = /([^\s:("]+\/templates\/[^\s:)"]+)(?::(\d+))?/g;
const BROKEN_CHART =
  /^(?:validation: |cannot load |error unpacking subchart|Chart\.yaml file is missing|chart illegally)/;
// Each costs a render.
const MAX_SUSPECTS = 8;
const MAX_LENGTH = 240;

/** Why Helm fails, at the value or the line to change. Throws CannotCheck where Flux may not fail. */
export async function explainHelmFailure(error: string, job: RenderJob): Promise<ReleaseFault> {
  const { definition, found } = job;
  const cause = causeIn(error);
  if (error.startsWith('release name check failed')) {
    const message = 'Helm takes only lower-case letters, digits, dashes and dots in a release name; correct it';
    return { object: definition, field: ['spec', 'releaseName'], cause: 'render-failed', message };
  }
  if (BROKEN_CHART.test(error)) {
    const file = /^cannot load (values\.yaml)/.exec(error)?.[1] ?? 'Chart.yaml';
    const place = placeOfTemplate(job, `${found.chart.name}/${file}`, Number(/\bline (\d+)/.exec(error)?.[1] ?? 1));
    return { ...place, cause: 'chart-invalid', message: `Helm cannot load the chart: ${cause}` };
  }

  const places = [...error.matchAll(PLACE)].map(([, template = '', line]) => ({ template, line: Number(line ?? 0) }));
  // The innermost call comes last. A fault in the YAML that was printed has no line in the template.
  const last = places.findLast(({ line }) => line > 0) ?? places.at(-1);
  if (!last) throw new CannotCheck(`helm fails where Flux may not: ${cause}`);
  const where = found.chart.pathOf(last.template) + (last.line > 0 ? `:${last.line}` : '');
  const fault = { cause: 'render-failed', message: `the chart fails in ${where}: ${cause}`, evidence: cause } as const;
  // No value can mend that.
  if (error.startsWith('parse error')) return { ...fault, ...placeOfTemplate(job, last.template, last.line) };

  const doubt =
    doubtAboutValues(job.values) ?? places.map(({ template }) => doubtAboutTemplate(job, template)).find(Boolean);
  const misshapen = await misshapenValue(error, job);
  if (misshapen) {
    const { path, value, usual } = misshapen;
    const shapes = `${formatField(path)} is ${describeType(value)} where the chart has ${describeType(usual)}`;
    // The render without it has shown that nothing else is to blame.
    const isCertain = job.values.unknown.length === 0 && !holdsPlaceholder(value);
    if (isCertain || !doubt) return { ...fault, ...placeOfValue(job, path), message: `${shapes}, so ${fault.message}` };
  }
  // With the default version, a failure that names neither version nor API is as certain as any other.
  const isAboutVersion = doubt?.includes('--kube-version') ? /version|kubernetes|k8s|\bapi/i.test(cause) : true;
  if (doubt && isAboutVersion) throw new CannotCheck(`${fault.message}; that may be because ${doubt}`);

  const path = pathIn(error, last, job);
  const misplaced = path && misplacedValue(path, job);
  if (path && misplaced) {
    const message = `${fault.message}; it reads ${formatField(path)}, not ${formatField(misplaced)}`;
    return { ...fault, ...placeOfValue(job, misplaced), message };
  }
  const hasValues = Object.keys(job.values.composed).length > 0;
  const isAskedFor = error.startsWith('execution error');
  const ofTemplate = placeOfTemplate(job, last.template, last.line);
  const blamesTemplate = ofTemplate.at && !isAskedFor && !(path ? layerOf(job.values, path.slice(0, 1)) : hasValues);
  const advice = path && isAskedFor && !cause.includes(formatField(path)) ? `; see the value ${formatField(path)}` : '';
  return {
    ...fault,
    ...(blamesTemplate ? ofTemplate : placeOfValue(job, path ?? [])),
    message: fault.message + advice,
  };
}

/** The innermost cause, on one line, and without the values that Go's messages quote. */
function causeIn(error: string): string {
  const [, expression, inner] = /^.*executing "[^"]*" at <(.*?)>:\s+(.*)$/s.exec(error) ?? [];
  const text = (inner ?? error)
    .replace(/^(?:(?:execution|parse) error at \(.*?\)|YAML parse error on \S+): /, '')
    .replace(/(range can't iterate over) .*/s, '$1 that value')
    .replace(/(invalid map key):.*/s, '$1')
    .replace(
      /^error (?:converting YAML to JSON|unmarshaling JSON): (?:yaml: |while decoding JSON: json: )?/,
      'its output is no valid object, ',
    );
  const cause = `${expression ? `at ${expression}, ` : ''}${text}`.replace(/\s+/g, ' ').trim();
  return cause.length > MAX_LENGTH ? `${cause.slice(0, MAX_LENGTH)}…` : cause;
}

/** A value of another type than the chart's default, without which the failure is gone. */
async function misshapenValue(
  error: string,
  { found, values, request, helm }: RenderJob,
): Promise<{ path: FieldPath; value: Json; usual: Json } | undefined> {
  const defaults = defaultsOf(found.chart);
  const suspects = [...nodesOf(values.composed)]
    .map((node) => ({ ...node, usual: valueAt(defaults, ...node.path) ?? null }))
    .filter(({ value, usual }) => usual !== null && describeType(value) !== describeType(usual));
  for (const suspect of suspects.slice(0, MAX_SUSPECTS)) {
    const mended = withValues(values.composed, [{ path: suspect.path, value: undefined }]);
    if ((await helm.template({ ...request, values: mended, schemas: undefined })).error !== error) return suspect;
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

/** The value that the failing expression, or else its line, names. */
function pathIn(
  error: string,
  { template, line }: { template: string; line: number },
  { found }: RenderJob,
): FieldPath | undefined {
  if (error.startsWith('YAML')) return undefined;
  const expression = [...error.matchAll(/ at <(.*?)>:/g)].at(-1)?.[1] ?? '';
  const source = found.chart.textAt(found.chart.pathOf(template)).split('\n')[line - 1] ?? '';
  const chain = [expression, source].map((text) => /\.Values((?:\.\w+)+)/.exec(text)?.[1]).find(Boolean);
  const part = found.chart.parts.findLast(({ helmPath }) => template.startsWith(`${helmPath}/`));
  return chain === undefined ? undefined : [...(part?.prefix ?? []), ...chain.split('.').slice(1)];
}
