import type { FeatureGates } from '../../flux/feature-gates.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { type BuiltObject, holdsPlaceholder, type Place } from '../../model/build.js';
import type { ReleaseValues } from '../../model/release.js';
import { type JsonObject, valueAt } from '../../syntax/json.js';
import { minorVersionOf } from '../../syntax/minor-version.js';
import { readingOf } from '../charts/chart-reading.js';
import type { ChartSupply } from '../charts/chart-supply.js';
import type { Chart } from '../charts/chart.js';
import type { FoundChart } from '../charts/find-chart.js';
import type { Known } from '../cluster/known.js';
import type { AddedTypes, ServedType } from '../helm/api-list.js';
import { kubeVersionFor } from '../helm/kube-version.js';
import type { Helm, TemplateRequest } from '../helm/program.js';
import { helmInFlux, type Helms } from '../helm/version.js';
import type { Kustomize } from '../kustomize/program.js';
import { CannotCheck } from '../stop.js';
import { unmetKubeVersion } from './kube-version-failure.js';
import type { ComposedValues } from './values.js';

export type HelmAction = 'install' | 'upgrade';

export interface ReleaseOptions {
  readonly helm: Helm;
  readonly kustomize: Kustomize;
  readonly charts: ChartSupply;
  /** As it was given: `1.34`, or `v1.34.3-eks-1`. */
  readonly serverVersion: string | undefined;
  /** Absent without a base. */
  readonly actionOf?: (definition: BuiltObject, chartName: string) => HelmAction;
}

/** One release whose chart and values are at hand. */
export interface RenderJob {
  readonly definition: BuiltObject;
  readonly found: FoundChart;
  readonly values: ReleaseValues;
  readonly request: TemplateRequest;
  /** Undefined where it may be either. An install is then rendered. */
  readonly action: HelmAction | undefined;
  /** An install is rendered, since the upgrade could not be. */
  readonly standsForUpgrade?: boolean;
  readonly helm: Helm;
  readonly helms: Helms;
  readonly kustomize: Kustomize;
  readonly fluxVersion: string | undefined;
  readonly gates: FeatureGates;
  readonly types: AddedTypes;
  /** Whether a flag or the cluster says which Kubernetes it is, and whether the cluster says which APIs it has. */
  readonly knows: { readonly kubeVersion: boolean; readonly apis: boolean };
}

export type Inputs = Pick<RenderJob, 'definition' | 'found'> & { readonly values: ComposedValues };

/** Without the chart's schemas. Rejects with DoesNotRender or CannotCheck. */
export async function jobFor(
  inputs: Inputs,
  { types, fluxVersion, fluxSetup }: Known,
  options: ReleaseOptions,
): Promise<RenderJob> {
  const { definition, found, values } = inputs;
  const { helm, kustomize } = options;
  const { chart } = found;
  const { kubeConfig } = asRelease(definition.value).spec;
  const serverVersion = kubeConfig ? undefined : options.serverVersion;
  const kubeVersion = kubeVersionFor(chart.kubeVersion, serverVersion);
  if (!kubeVersion) throw unmetKubeVersion(definition, found, serverVersion);
  const { name, namespace } = releaseTargetOf(definition.value);
  if (holdsPlaceholder([name, namespace])) {
    throw new CannotCheck('variable', 'its name rests on a variable that is unknown; pass its source in --with');
  }

  const { composed, integers } = values;
  const apis = apiListFor(inputs, types, kubeVersion);
  const request = { chart, schemas: undefined, name, namespace, values: composed, integers, kubeVersion, types: apis };
  const knows = { kubeVersion: serverVersion !== undefined, apis: types.listed !== undefined && !kubeConfig };
  const helms = { own: await helm.version(), flux: helmInFlux(fluxVersion) };
  const action = options.actionOf?.(definition, chart.name);
  return { ...inputs, request, action, helm, helms, kustomize, fluxVersion, gates: fluxSetup.gates, types, knows };
}

/** `minor` is as `1.34`. Undefined where the chart does not take that Kubernetes. */
export function onKubernetes(job: RenderJob, minor: string): RenderJob | undefined {
  const kubeVersion = kubeVersionFor(job.found.chart.kubeVersion, minor);
  if (!kubeVersion) return undefined;
  const request = { ...job.request, kubeVersion, types: apiListFor(job, job.types, kubeVersion) };
  return { ...job, request, knows: { ...job.knows, kubeVersion: true } };
}

export function withComposed(job: RenderJob, composed: JsonObject): RenderJob {
  return { ...job, values: { ...job.values, composed }, request: { ...job.request, values: composed } };
}

/** All that may be run as a template, since `tpl` makes one of a value. */
export function templateTextsOf({ found: { original }, values }: Pick<RenderJob, 'found' | 'values'>): string[] {
  return [readingOf(original).text, original.textAt('values.yaml'), JSON.stringify(values.composed)];
}

/** Undefined where Helm's own list will do. */
export function apiListFor(
  job: Pick<RenderJob, 'found' | 'values'>,
  types: AddedTypes,
  kubeVersion: string,
): ServedType[] | undefined {
  const texts = templateTextsOf(job);
  const names = (word: string): boolean => texts.some((text) => text.includes(word));
  // Helm's own flag drops a vendor's suffix.
  const needsCluster = names('APIVersions') || /[-+]/.test(kubeVersion);
  return needsCluster ? types.listFor(minorVersionOf(kubeVersion) ?? '', names) : undefined;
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
