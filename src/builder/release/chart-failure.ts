import { holdsPlaceholder } from '../../model/build.js';
import { RENDER_DOUBTS } from '../../model/doubt.js';
import { layerOf, placeOfValue, type ReleaseFault } from '../../model/release.js';
import { describeType } from '../../syntax/json-tree.js';
import { formatField, isObject, valueAt } from '../../syntax/json.js';
import type { ChartPart } from '../charts/chart.js';
import type { ChartRefusal } from '../helm/result.js';
import { doubtAboutFailure } from './failure-doubt.js';
import { placeOfTemplate, type RenderJob } from './job.js';
import { functionLackedByFlux } from './other-helm.js';

// The failures that lie in no template and no schema.

export function unloadableChart({ file, line, cause }: ChartRefusal, job: RenderJob): ReleaseFault {
  const place = placeOfTemplate(job, `${job.found.chart.name}/${file}`, line);
  return { ...place, cause: 'chart-invalid', message: `Helm cannot load the chart: ${cause}` };
}

export function emptyLibrary(job: RenderJob): ReleaseFault {
  const { chart } = job.found;
  const lines = chart.textAt('Chart.yaml').split('\n');
  const line = lines.findIndex((text) => text.startsWith('type:')) + 1;
  const message = `${chart.name} is a library chart, of which Flux installs nothing; name a chart that depends on it`;
  return { ...placeOfTemplate(job, `${chart.name}/Chart.yaml`, line), cause: 'chart-invalid', message };
}

export function badReleaseName({ definition }: RenderJob): ReleaseFault {
  const message = 'Helm takes only lower-case letters, digits, dashes and dots in a release name; correct it';
  return { object: definition, field: ['spec', 'releaseName'], cause: 'render-failed', message };
}

/** The chart renders here, and the Helm inside Flux cannot parse it. A subchart that is switched off is not parsed. */
export function lackedFunction(job: RenderJob): ReleaseFault[] {
  const name = functionLackedByFlux(job);
  if (name === undefined) return [];
  const message = `the chart calls ${name}, which Helm 3 lacks; upgrade Flux, or choose an older version of the chart`;
  return [{ ...placeOfTemplate(job, ''), cause: 'render-failed', message, doubt: RENDER_DOUBTS.helm }];
}

/** Each subchart whose key holds no map. */
export async function subchartFaults(job: RenderJob): Promise<ReleaseFault[]> {
  const faults = job.found.chart.parts.slice(1).flatMap((part) => subchartFault(part, job) ?? []);
  return faults.length > 0 ? faults : [await refusal("a subchart's values are no map", job)];
}

function subchartFault({ prefix }: ChartPart, job: RenderJob): ReleaseFault | undefined {
  const { values, found } = job;
  const layer = layerOf(values, prefix);
  const value = valueAt(layer?.values ?? found.chart.mapAt('values.yaml'), ...prefix);
  if (value === undefined || isObject(value) || (value === null && !layer)) return undefined;

  const place = layer ? placeOfValue(job, prefix) : placeOfTemplate(job, `${found.chart.name}/values.yaml`);
  const advice = 'write a map, with the value that the chart has for switching it on or off';
  const message = `${formatField(prefix)} is a subchart, so its values cannot be ${describeType(value)}; ${advice}`;
  const fault = { ...place, cause: 'render-failed', message } as const;
  if (holdsPlaceholder(value)) return { ...fault, doubt: RENDER_DOUBTS.variable };
  // What is written inline wins over any source.
  return values.isOpen && layer?.origin !== 'values' ? { ...fault, doubt: RENDER_DOUBTS.valuesSource } : fault;
}

/** In Helm's words, which name no place. */
export async function refusal(cause: string, job: RenderJob): Promise<ReleaseFault> {
  const doubt = await doubtAboutFailure(job);
  return { ...placeOfValue(job, []), cause: 'render-failed', message: `Helm refuses it: ${cause}`, doubt };
}
