import { BUILT_FROM } from '../../flux/annotations.js';
import { stateOf } from '../../flux/metadata.js';
import { map, number, shape, text } from '../../flux/view.js';
import { type Artifact, asFluxObject } from '../../flux/views/common.js';
import type { ChartSpec } from '../../flux/views/helm-chart.js';
import type { IncludedCommits } from './included-commits.js';

/** The source artifact behind a chart or a release. Flux records its revision, but not its digest. */
export interface BuiltFrom {
  /** The name of the GitRepository on a chart; `namespace/name` of the HelmChart on a release. */
  readonly source: string;
  readonly revision: string;
  readonly digest: string;
  /** Stands for the last time that the chart was built again under this revision. */
  readonly rebuild?: string;
  /** On a chart: the value of `fluxgate.dev/rebuild` that was last acted on. */
  readonly asked?: string;
  /** On a chart whose `spec.version` carries the stamp: what the author wrote there. */
  readonly version?: string;
  /** On a chart: its generation, but for the edits that fluxgate did not see. */
  readonly generation?: number;
  /** On a chart: stands for the time at which the source published this artifact. */
  readonly published?: string;
  /** Only for people to read: no decision depends on it. */
  readonly includes?: IncludedCommits;
}

const asRecord = shape({
  source: text,
  revision: text,
  digest: text,
  rebuild: text,
  asked: text,
  version: text,
  generation: number,
  published: text,
  includes: map,
}).view;

export function builtFromOf(object: unknown): BuiltFrom | undefined {
  const stored = asRecord(stateOf(object, BUILT_FROM));
  const { source, revision, digest, rebuild, asked, version, generation, published } = stored;
  if (source === undefined || revision === undefined || digest === undefined) return undefined;
  const commits = Object.entries(stored.includes ?? {}).filter(
    (entry): entry is [string, string] => typeof entry[1] === 'string',
  );
  const includes = stored.includes && Object.fromEntries(commits);
  return { source, revision, digest, rebuild, asked, version, generation, published, includes };
}

export function formatBuiltFrom(record: BuiltFrom): string {
  const { source, revision, digest, rebuild, asked, version, generation, published, includes } = record;
  return JSON.stringify({ source, revision, digest, rebuild, asked, version, generation, published, includes });
}

/** The name of the GitRepository, for a chart spec that follows its revisions. */
export function followedRepository({ reconcileStrategy, sourceRef }: ChartSpec): string | undefined {
  return reconcileStrategy === 'Revision' && sourceRef.kind === 'GitRepository' ? sourceRef.name : undefined;
}

/** Only the commit enters a chart's version, so a new branch or tag on the same commit rebuilds nothing. */
export function sameCommit(one: string | undefined, other: string | undefined): boolean {
  const commitOf = (revision = ''): string | undefined => revision.split(/[:/]/).at(-1);
  return commitOf(one) === commitOf(other);
}

/** NaN when there is no artifact. Flux keeps whole seconds. */
export function timeOf(artifact: Artifact): number {
  return Date.parse(artifact.lastUpdateTime ?? '');
}

export function artifactTime(object: unknown): number {
  return timeOf(asFluxObject(object).status.artifact);
}
