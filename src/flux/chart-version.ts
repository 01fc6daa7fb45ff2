import type { JsonObject } from '../syntax/json.js';
import { awaitsTests, hasFailed, newestEntry } from './history.js';
import { generationOf } from './status.js';
import { isSet } from './view.js';
import { asFluxObject } from './views/common.js';
import { asChart, type ChartSpec } from './views/helm-chart.js';
import { asRelease } from './views/helm-release.js';
import { asOciRepository } from './views/oci-repository.js';

export type ChartSourceKind = 'HelmChart' | 'OCIRepository';
export type ChartSourceId = readonly [kind: ChartSourceKind, namespace: string, name: string];

/** The object that says which version of its chart a release gets. Undefined when the release says so itself. */
export function chartSourceOf(release: JsonObject, namespace: string): ChartSourceId | undefined {
  const { metadata, spec } = asRelease(release);
  if (isSet(spec.chartRef)) {
    const { kind, name = '' } = spec.chartRef;
    // An ExternalArtifact has no version that an author writes.
    if (kind !== 'HelmChart' && kind !== 'OCIRepository') return undefined;
    return [kind, spec.chartRef.namespace || namespace, name];
  }
  const template = spec.chart.spec;
  if (!isBuiltFromFiles(template)) return undefined;
  return ['HelmChart', template.sourceRef.namespace || namespace, `${namespace}-${metadata.name ?? ''}`];
}

/**
 * `NAME@VERSION` as an author wrote it, so a range stays a range. Undefined for a chart in Git or a bucket that has
 * not been built, since only the build reads its Chart.yaml.
 */
export function writtenVersionOf(kind: ChartSourceKind, source: JsonObject): string | undefined {
  if (kind === 'OCIRepository') {
    // The rest of the URL differs between mirrors of one chart.
    const name = asOciRepository(source).spec.url?.split('/').at(-1) ?? '';
    return `${name}@${refInForce(source)}`;
  }
  const { spec, status } = asChart(source);
  if (!isBuiltFromFiles(spec)) return `${spec.chart ?? ''}@${spec.version || '*'}`;
  if (!status.artifact.revision) return undefined;
  return `${status.observedChartName ?? ''}@${withoutBuild(status.artifact.revision)}`;
}

/** Whether the release's last action deployed the chart that the source's present spec asks for. */
export function runsChartOf(release: JsonObject, kind: ChartSourceKind, source: JsonObject): boolean {
  const { observedGeneration, artifact } = asFluxObject(source).status;
  if (observedGeneration !== generationOf(source) || !artifact.revision) return false;
  const entry = newestEntry(release);
  if (entry?.status !== 'deployed') return false;
  if (awaitsTests(release, entry) || hasFailed(release, entry)) return false;

  if (kind === 'OCIRepository') return digestIn(artifact.revision) === digestIn(entry.ociDigest ?? '');
  return withoutBuild(artifact.revision) === withoutBuild(entry.chartVersion ?? '');
}

/** Whether a write to a source's `status` replaces its artifact with one for a later spec. */
export function isFetchForNewSpec(source: JsonObject, old: JsonObject | undefined): boolean {
  const [now, before] = [asFluxObject(source).status, asFluxObject(old).status];
  return now.observedGeneration !== before.observedGeneration && now.artifact.revision !== before.artifact.revision;
}

export function isBuiltFromFiles({ sourceRef }: ChartSpec): boolean {
  return sourceRef.kind === 'GitRepository' || sourceRef.kind === 'Bucket';
}

// In source-controller's order of precedence.
function refInForce(repository: JsonObject): string {
  const { digest, semver, semverFilter, tag } = asOciRepository(repository).spec.ref;
  if (digest) return digest;
  if (semver) return semverFilter ? `${semver} matching ${semverFilter}` : semver;
  return tag || 'latest';
}

// Flux puts the commit and the HelmChart's generation after the `+`.
function withoutBuild(version: string): string {
  return version.replace(/\+.*/, '');
}

// Of `TAG@DIGEST` or `DIGEST`.
function digestIn(revision: string): string {
  return revision.slice(revision.indexOf('@') + 1);
}
