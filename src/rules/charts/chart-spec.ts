import { posix } from 'node:path';
import type { Subject } from '../../model/subject.js';
import { type FieldPath, stringAt } from '../../syntax/json.js';
import { entryFields } from '../limits.js';
import { settledStringAt } from '../unfinished.js';

/** A HelmChart's spec, or a HelmRelease's template for one. */
export interface ChartSpec {
  readonly field: FieldPath;
  /** A `repository` serves packages by name and version; `files` are a GitRepository's or a Bucket's. */
  readonly source: 'repository' | 'files' | undefined;
  readonly chart: string | undefined;
  /** Undefined also for Flux's default and for fluxgate's stamp. */
  readonly version: string | undefined;
}

export function chartSpecOf(subject: Subject): ChartSpec {
  const field = subject.kind === 'HelmChart' ? ['spec'] : ['spec', 'chart', 'spec'];
  const kind = stringAt(subject.object, ...field, 'sourceRef', 'kind');
  const version = settledStringAt(subject, ...field, 'version');
  return {
    field,
    source:
      kind === 'HelmRepository' ? 'repository' : kind === 'GitRepository' || kind === 'Bucket' ? 'files' : undefined,
    chart: settledStringAt(subject, ...field, 'chart'),
    version: !version || version === '*' || version.includes('fluxgate') ? undefined : version,
  };
}

export interface ValuesFile {
  readonly field: FieldPath;
  /** Undefined while it may still be substituted. */
  readonly path: string | undefined;
}

/** In the order of merging. Beta versions of the API also have a single `valuesFile`, which comes first. */
export function valuesFilesOf(subject: Subject, { field }: ChartSpec): ValuesFile[] {
  const single = [...field, 'valuesFile'];
  const fields = entryFields(subject.object, ...field, 'valuesFiles');
  return (stringAt(subject.object, ...single) ? [single, ...fields] : fields).map((entry) => ({
    field: entry,
    path: settledStringAt(subject, ...entry),
  }));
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
