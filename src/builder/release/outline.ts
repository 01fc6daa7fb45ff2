import { KINDS } from '../../flux/kinds.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { isSet } from '../../flux/view.js';
import { asChart, type ChartSpec } from '../../flux/views/helm-chart.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { BuiltObject } from '../../model/build.js';
import { formatId, type ObjectId } from '../../model/object-id.js';
import { chartNamesOf } from '../../rules/references/outside-flux.js';
import { valueAt } from '../../syntax/json.js';
import { type Artifact, clampedPath } from '../artifact.js';
import { listedFiles } from '../charts/as-packaged.js';
import { chartFilesAt } from '../charts/chart-files.js';
import { keyIn, sourceOf } from '../charts/chart-references.js';
import type { Known } from '../cluster/known.js';
import { hasName, type Outline, OutlineText, startsOf } from '../cluster/outline.js';
import type { Sources } from '../sources.js';
import { CannotCheck, stopOf } from '../stop.js';
import { composeValues } from './values.js';

const FLUX_OBJECT = /\.(?:toolkit|extensions)\.fluxcd\.io\/v\d/;
// Flux's own charts, which bring its definitions and make a Kustomization.
const FLUX_CHART = /^flux2/;

/** Whether a new commit gives the release's chart a new version. */
export function followsCommits(definition: BuiltObject, known: Known, sources: Sources): boolean {
  const isByRevision = chartSpecOf(definition, known)?.reconcileStrategy === 'Revision';
  return isByRevision && sources.isCheckout(sourceOf(definition, known), known);
}

/**
 * A chart that is not in the repository may make any kind but Flux's own. Its names are taken to come from its values, or to have the
 * release's name or its own in them, since only a render could tell more.
 */
export async function outlineOf(definition: BuiltObject, known: Known, sources: Sources): Promise<Outline> {
  const spec = chartSpecOf(definition, known);
  const local = await localArtifactOf(definition, known, sources);
  const artifact = local instanceof Error ? undefined : local;
  const chart = artifact && chartFilesAt(artifact, clampedPath(spec?.chart));
  const listed = spec ? listedFiles(spec) : [];
  const valuesFiles = listed.flatMap(({ path }) => artifact?.files.get(clampedPath(path)) ?? []);
  // A folder of `--source` may be committed in the repository.
  const given = sources.supply.given.get(formatId(sourceOf(definition, known)));
  const text = new OutlineText(() => [
    JSON.stringify([composeValues(definition, known).composed, valueAt(definition.value, 'spec', 'postRenderers')]),
    ...valuesFiles.map((file) => file.read().toString()),
  ]);

  const chartNames = chartNamesOf(definition.value).filter(Boolean);
  const chartText = chart?.text();
  const mayLeadOn =
    makesFluxObjects(chartText ?? '') ||
    makesFluxObjects(text.whole) ||
    chartNames.some((name) => FLUX_CHART.test(name));
  const mayMakeKind = (kind: string): boolean => {
    if (!mayLeadOn && KINDS.some((ofFlux) => ofFlux === kind)) return false;
    return chartText?.includes(kind) !== false || text.includes(kind);
  };
  const mayMake = ({ kind, name }: ObjectId): boolean => {
    const isNamedAfter = (word: string): boolean => `-${name}-`.includes(`-${word}-`);
    const isNamedByValues = startsOf(name).some((start) => text.mayName(start));
    const isFixed = chartText === undefined ? chartNames.includes(name) : hasName(chartText, name);
    return (isNamedAfter(releaseTargetOf(definition.value).name) || isNamedByValues || isFixed) && mayMakeKind(kind);
  };
  return {
    files: new Set([...(chart?.files ?? []), ...valuesFiles, ...(given?.regular.values() ?? [])]),
    isOpaque: false,
    stop: local instanceof Error ? { reason: local.message, mayHideFiles: local instanceof CannotCheck } : undefined,
    text,
    mayMakeKind,
    mayMake,
    mayLeadOn,
  };
}

export function makesFluxObjects(text: string): boolean {
  return text.includes('fluxcd.controlplane.io/v') || (text.includes('.fluxcd.io/v') && FLUX_OBJECT.test(text));
}

/** Undefined where `chartRef` names an artifact. */
function chartSpecOf({ value }: BuiltObject, known: Known): ChartSpec | undefined {
  const { chart, chartRef } = asRelease(value).spec;
  if (!isSet(chartRef)) return chart.spec;
  return chartRef.kind === 'HelmChart' ? asChart(known.find(keyIn(value, chartRef))).spec : undefined;
}

/** Undefined unless the repository under review is a part of the chart's source. */
async function localArtifactOf(
  definition: BuiltObject,
  known: Known,
  sources: Sources,
): Promise<Artifact | Error | undefined> {
  const source = sourceOf(definition, known);
  if (!sources.needsOf(source, known).some(({ id }) => sources.isCheckout(id, known))) return undefined;
  return sources.artifactOf(source, known).catch(stopOf);
}
