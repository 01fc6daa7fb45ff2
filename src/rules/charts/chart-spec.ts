import { posix } from 'node:path';
import { isBuiltFromFiles } from '../../flux/chart-version.js';
import { namespaceOf } from '../../flux/metadata.js';
import { contentOf, fieldOf } from '../../flux/view.js';
import { asChart, type ChartSpec } from '../../flux/views/helm-chart.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { RelatedSubject, Subject } from '../../model/subject.js';
import type { FieldPath, JsonObject } from '../../syntax/json.js';
import { limited } from '../limits.js';
import { likelyTargets } from '../lookup.js';
import { settled } from '../unfinished.js';

export interface WrittenChart {
  readonly spec: ChartSpec;
  /** A `repository` serves packages by name and version; `files` are a GitRepository's or a Bucket's. */
  readonly source: 'repository' | 'files' | undefined;
  readonly chart: string | undefined;
  /** Undefined also for Flux's default and for fluxgate's stamp. */
  readonly version: string | undefined;
  /** In the order of merging. */
  readonly files: readonly ValuesFile[];
}

/** A HelmChart's spec, or a HelmRelease's template for one. */
export function chartOf(subject: Subject): WrittenChart {
  return subject.once(readChart);
}

function readChart(subject: Subject): WrittenChart {
  const spec = subject.kind === 'HelmChart' ? asChart(subject.object).spec : asRelease(subject.object).spec.chart.spec;
  const version = settled(subject, spec.version);
  const fromRepository = spec.sourceRef.kind === 'HelmRepository' ? 'repository' : undefined;
  return {
    spec,
    source: isBuiltFromFiles(spec) ? 'files' : fromRepository,
    chart: settled(subject, spec.chart),
    version: !version || version === '*' || version.includes('fluxgate') ? undefined : version,
    files: valuesFilesOf(subject, spec),
  };
}

/** The objects that a chart's `sourceRef` surely means. */
export function sourcesOf({ object, related }: RelatedSubject, { sourceRef }: ChartSpec): readonly JsonObject[] {
  const { kind, name, namespace } = sourceRef;
  if (!kind || !name) return [];
  return likelyTargets(related, object, { kind, name, namespace: namespace || namespaceOf(object) });
}

/** Whether Flux builds the chart again only for a new version in its Chart.yaml. */
export function waitsForVersion(spec: ChartSpec): boolean {
  return (contentOf(spec, 'reconcileStrategy') ?? 'ChartVersion') === 'ChartVersion';
}

interface ValuesFile {
  readonly field: FieldPath;
  /** Undefined while it may still be substituted. */
  readonly path: string | undefined;
}

function valuesFilesOf(subject: Subject, spec: ChartSpec): ValuesFile[] {
  const files = limited(subject, spec.valuesFiles, fieldOf(spec, 'valuesFiles')).map((path, index) => ({
    field: [...fieldOf(spec, 'valuesFiles'), index],
    path: settled(subject, path),
  }));
  if (!spec.valuesFile) return files;
  return [{ field: fieldOf(spec, 'valuesFile'), path: settled(subject, spec.valuesFile) }, ...files];
}

export function isPackaged(chart: string): boolean {
  return /\.(tgz|tar\.gz)$/.test(chart);
}

/** Where a path leads inside an artifact, whose root is empty. Flux stops `..` at the root instead of failing. */
export function withinArtifact(path: string): string {
  return posix.resolve('/', path).slice(1);
}

export function climbsOut(path: string): boolean {
  return /^\.\.(\/|$)/.test(posix.normalize(`./${path}`));
}
