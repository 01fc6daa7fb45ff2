import { fieldOf, isSet } from '../../flux/view.js';
import { asChart, type ChartSpec } from '../../flux/views/helm-chart.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { formatId, type ObjectId } from '../../model/object-id.js';
import { CHECKOUT, type ReleaseChart, type ValuesLayer } from '../../model/release.js';
import { type JsonObject, listAt, objectAt } from '../../syntax/json.js';
import { oncePerKey } from '../../syntax/memoize.js';
import type { Known } from '../cluster/known.js';
import type { Sources } from '../sources.js';
import { CannotCheck } from '../stop.js';
import { asPackaged, listedFiles, valuesFilesOf } from './as-packaged.js';
import { keyIn, knownObject, placesIn } from './chart-references.js';
import type { ChartSupply } from './chart-supply.js';
import type { Chart } from './chart.js';
import { SourceCharts } from './source-charts.js';

const EARLIER = 'earlier';
const REVISION_DIGITS = 12;
// For a source that is a plain folder here. Only its length and form can matter to a chart.
const UNKNOWN_REVISION = 'a'.repeat(REVISION_DIGITS);
// The HelmChart's generation, which the repository does not show.
const FIRST_GENERATION = '1';

export interface FoundChart {
  /** As Helm gets it. */
  readonly chart: Chart;
  /** As its author wrote it. */
  readonly original: Chart;
  readonly facts: ReleaseChart;
  /** From `valuesFiles`, without the chart's own files. */
  readonly layers: readonly ValuesLayer[];
}

/** Gives each release its chart as source-controller would package it. */
export class ChartFinder {
  private readonly charts: SourceCharts;

  constructor(
    private readonly known: Known,
    private readonly sources: Sources,
    supply: ChartSupply,
  ) {
    this.charts = new SourceCharts(known, sources, supply);
  }

  /** Rejects with CannotCheck or DoesNotRender. */
  async find(release: BuiltObject): Promise<FoundChart> {
    const { chart, chartRef } = asRelease(release.value).spec;
    if (!isSet(chartRef)) return this.bySpec(chart.spec, release.value, release);
    const key = keyIn(release.value, chartRef);
    if (key.kind !== 'HelmChart') return this.byArtifact(key, release);
    const helmChart = knownObject(key, this.known);
    return this.bySpec(asChart(helmChart).spec, helmChart, release);
  }

  private async bySpec(spec: ChartSpec, owner: JsonObject, release: BuiltObject): Promise<FoundChart> {
    const written = objectAt(owner, ...fieldOf(spec));
    if (holdsPlaceholder(written))
      throw new CannotCheck('variable', 'its chart rests on a variable that is unknown; pass --with');
    if (!spec.chart || !spec.sourceRef.kind) throw new CannotCheck('broken', 'it names no chart and source');
    const source = keyIn(owner, spec.sourceRef);
    const at = placesIn(owner, release, this.known);

    const artifact =
      source.kind === 'HelmRepository'
        ? undefined
        : await this.charts.artifactOf(source, at(fieldOf(spec, 'sourceRef')));
    const original = await (artifact
      ? this.charts.atPath(artifact, spec, source, at)
      : this.charts.inRepository(spec, source, at));
    const hasFiles = listedFiles(spec).length > 0;
    const files = valuesFilesOf(spec, { chart: original, artifact, owner: this.known.builtAs(owner) ?? release });
    const commit = artifact?.commit ?? UNKNOWN_REVISION;
    const build = [
      ...(artifact && spec.reconcileStrategy === 'Revision' ? [commit.slice(0, REVISION_DIGITS)] : []),
      ...(hasFiles ? [FIRST_GENERATION] : []),
    ].join('.');
    const chart = hasFiles ? asPackaged(original, build, files) : withBuild(original, build);

    const own = original.files.get('values.yaml');
    const layers = files.filter(({ file }) => artifact && file !== own).map(({ layer }) => layer);
    // An edit in a source's local folder stands for a new revision of that source.
    const ofSource = this.sources.supply.given.get(formatId(source))?.isOutdated ? EARLIER : (artifact?.commit ?? '');
    const revision = artifact && this.sources.isCheckout(source, this.known) ? CHECKOUT : ofSource;
    const hasIncludes = listAt(this.known.find(source), 'spec', 'include').length > 0;
    return {
      chart,
      original,
      layers,
      facts: factsOf(chart, original, { source, owner, spec: written, revision, hasIncludes }),
    };
  }

  /** The artifact's digest goes into the version, unless a feature gate says otherwise. */
  private async byArtifact(source: ObjectId, release: BuiltObject): Promise<FoundChart> {
    const { chart: original, digest } = await this.charts.asWholeArtifact(source, release);
    const isTracked = !this.known.fluxSetup.gates.DisableChartDigestTracking;
    const build = digest.split(':')[1]?.slice(0, REVISION_DIGITS) ?? UNKNOWN_REVISION;
    const chart = isTracked ? withBuild(original, build) : original;
    const owner = this.known.find(source) ?? release.value;
    const facts = factsOf(chart, original, {
      source,
      owner,
      spec: undefined,
      revision: digest || original.digest,
      hasIncludes: false,
    });
    return { chart, original, facts, layers: [] };
  }
}

// Hundreds of releases may share one chart.
const packaged = oncePerKey<Chart>();

function withBuild(original: Chart, build: string): Chart {
  return packaged(original, build, () => asPackaged(original, build, undefined));
}

function factsOf(
  chart: Chart,
  original: Chart,
  origin: Pick<ReleaseChart, 'source' | 'owner' | 'spec' | 'revision' | 'hasIncludes'>,
): ReleaseChart {
  const { name, version, appVersion, digest, files } = original;
  return {
    ...origin,
    name,
    version,
    appVersion,
    digest,
    files,
    fullVersion: chart.version,
    get defaults() {
      return chart.mapAt('values.yaml');
    },
  };
}
