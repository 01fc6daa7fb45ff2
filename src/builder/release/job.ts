import { type BuiltObject, holdsPlaceholder, type Place } from '../../model/build.js';
import type { ReleaseValues } from '../../model/release.js';
import { type JsonObject, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { readingOf } from '../charts/chart-reading.js';
import type { Chart } from '../charts/chart.js';
import type { FoundChart } from '../charts/find-chart.js';
import type { Helm, TemplateRequest } from '../helm/program.js';
import type { Kustomize } from '../kustomize/program.js';

/** One release whose chart and values are at hand. */
export interface RenderJob {
  readonly definition: BuiltObject;
  readonly found: FoundChart;
  readonly values: ReleaseValues;
  readonly request: TemplateRequest;
  readonly helm: Helm;
  readonly kustomize: Kustomize;
  readonly fluxVersion: string | undefined;
  /** Whether a flag or the cluster says which Kubernetes it is, and whether the cluster says which APIs it has. */
  readonly knows: { readonly kubeVersion: boolean; readonly apis: boolean };
}

/** Why Flux may have other values than these, as a clause. */
export function doubtAboutValues({ unknown, composed }: ReleaseValues): string | undefined {
  if (unknown.length > 0) return `the values in ${unknown.join(' and ')} are unknown`;
  return holdsPlaceholder(composed) ? 'some of its values are unknown' : undefined;
}

// `tpl` makes a template of a value.
const hasOwnLookup = oncePer((values: JsonObject) => /\{\{[^}]*\blookup\s/.test(JSON.stringify(values)));

/** Why a template may print something else in the cluster, as a clause. */
export function doubtAboutTemplate({ found, values, knows }: RenderJob, template: string): string | undefined {
  const reading = readingOf(found.chart);
  if (hasOwnLookup(values.composed) || reading.restsOnLookup(template))
    return 'the chart may read objects of the cluster with lookup';
  const readsVersion = !knows.kubeVersion && reading.reaches(template, /\.KubeVersion\b/);
  return readsVersion ? "the chart reads the cluster's version; pass --kube-version" : undefined;
}

/** The line of a template, where the author has the file, and otherwise the release's chart. */
export function placeOfTemplate({ definition, found }: RenderJob, template: string, line = 1): { at?: Place } & Place {
  const field = ['spec', valueAt(definition.value, 'spec', 'chartRef') ? 'chartRef' : 'chart'];
  const path = found.chart.pathOf(template);
  const file = found.original.files.get(path);
  if (!file || file.fetchedFrom) return { object: definition, field };
  return { object: definition, field, at: { file, field: [], offset: offsetOfLine(found.original, path, line || 1) } };
}

function offsetOfLine(chart: Chart, path: string, line: number): number {
  const lines = chart.textAt(path).split('\n');
  const before = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  return before + Math.max(0, lines[line - 1]?.search(/\S/) ?? 0);
}
