import { namespaceOf } from '../../flux/metadata.js';
import { fieldOf, isSet } from '../../flux/view.js';
import { asChart, type ChartSpec } from '../../flux/views/helm-chart.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { asHelmRepository } from '../../flux/views/helm-repository.js';
import { asOciRepository } from '../../flux/views/oci-repository.js';
import { type BuiltObject, holdsPlaceholder, type Place } from '../../model/build.js';
import { CHECKOUT, type ReleaseChart, type ReleaseFault, type ValuesLayer } from '../../model/release.js';
import { type FieldPath, type JsonObject, listAt, objectAt, valueAt } from '../../syntax/json.js';
import { compareVersions, parseVersion } from '../../syntax/semver.js';
import { type Artifact, clampedPath } from '../artifact.js';
import { VersionMissing } from '../fetch/failure.js';
import { cannotFetch } from '../fetch/fetch-source.js';
import type { Files } from '../files.js';
import { formatKey, type ObjectKey } from '../object-index.js';
import type { Sources } from '../sources.js';
import { CannotCheck, DoesNotRender } from '../stop.js';
import { asPackaged, listedFiles, valuesFilesOf } from './as-packaged.js';
import type { ChartSupply } from './chart-supply.js';
import type { Chart } from './chart.js';
import { chartInArtifact, NoChartThere } from './from-files.js';
import { chartInFolder } from './from-folder.js';
import { describeMissing } from './missing-version.js';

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

/** What a release can see of its cluster. */
export interface Surroundings {
  readonly sources: Sources;
  /** From `--source`. */
  readonly given: ReadonlyMap<string, Files>;
  find(key: ObjectKey): JsonObject | undefined;
  /** Undefined for one from outside Git. */
  builtAs(value: JsonObject): BuiltObject | undefined;
}

/** Finds each release's chart as source-controller would. One serves one cluster. */
export class ChartFinder {
  private readonly inArtifacts = new Map<string, Promise<Chart>>();
  private readonly versioned = new Map<string, Chart>();

  constructor(
    private readonly cluster: Surroundings,
    private readonly supply: ChartSupply,
  ) {}

  /** The source at the end of the release's references, as far as they can be followed. */
  sourceOf({ value }: BuiltObject): ObjectKey {
    const { chart, chartRef } = asRelease(value).spec;
    const key = keyIn(value, isSet(chartRef) ? chartRef : chart.spec.sourceRef);
    const helmChart = key.kind === 'HelmChart' ? this.cluster.find(key) : undefined;
    return helmChart ? keyIn(helmChart, asChart(helmChart).spec.sourceRef) : key;
  }

  /** The objects on that way that are known. */
  referencesOf(release: BuiltObject): JsonObject[] {
    const { chartRef } = asRelease(release.value).spec;
    const keys = [...(chartRef.kind === 'HelmChart' ? [keyIn(release.value, chartRef)] : []), this.sourceOf(release)];
    return keys.map((key) => this.cluster.find(key)).filter((value) => value !== undefined);
  }

  /** Rejects with CannotCheck or DoesNotRender. */
  async find(release: BuiltObject): Promise<FoundChart> {
    const { chart, chartRef } = asRelease(release.value).spec;
    if (!isSet(chartRef)) return this.build(chart.spec, release.value, release);
    const key = keyIn(release.value, chartRef);
    if (key.kind !== 'HelmChart') return this.fromArtifact(key, release);
    const helmChart = this.defined(key);
    return this.build(asChart(helmChart).spec, helmChart, release);
  }

  private async build(spec: ChartSpec, owner: JsonObject, release: BuiltObject): Promise<FoundChart> {
    const written = objectAt(owner, ...fieldOf(spec));
    if (holdsPlaceholder(written)) throw new CannotCheck('its chart rests on a variable that is unknown; pass --with');
    if (!spec.chart || !spec.sourceRef.kind) throw new CannotCheck('it names no chart and source');
    const source = keyIn(owner, spec.sourceRef);
    const at = (field: FieldPath): Place => this.placeIn(owner, field, release);

    const artifact = source.kind === 'HelmRepository' ? undefined : await this.cluster.sources.artifactOf(source);
    const original = await (artifact
      ? this.inArtifact(artifact, spec, source, at)
      : this.inRepository(spec, source, at));
    const hasFiles = listedFiles(spec).length > 0;
    const files = valuesFilesOf(spec, { chart: original, artifact, owner: this.cluster.builtAs(owner) ?? release });
    const commit = artifact?.commit ?? UNKNOWN_REVISION;
    const build = [
      ...(artifact && spec.reconcileStrategy === 'Revision' ? [commit.slice(0, REVISION_DIGITS)] : []),
      ...(hasFiles ? [FIRST_GENERATION] : []),
    ].join('.');
    const chart = hasFiles ? asPackaged(original, build, files) : this.withBuild(original, build);

    const own = original.files.get('values.yaml');
    const layers = files.filter(({ file }) => artifact && file !== own).map(({ layer }) => layer);
    const revision = artifact && this.cluster.sources.isCheckout(source) ? CHECKOUT : (artifact?.commit ?? '');
    const hasIncludes = listAt(this.cluster.find(source), 'spec', 'include').length > 0;
    return {
      chart,
      original,
      layers,
      facts: factsOf(chart, original, { source, owner, spec: written, revision, hasIncludes }),
    };
  }

  private async inArtifact(
    artifact: Artifact,
    spec: ChartSpec,
    source: ObjectKey,
    at: (field: FieldPath) => Place,
  ): Promise<Chart> {
    const from = formatKey(source);
    const path = clampedPath(spec.chart);
    const chart =
      this.inArtifacts.get(`${from} ${path}`) ?? chartInArtifact(artifact, path, { from, supply: this.supply });
    this.inArtifacts.set(`${from} ${path}`, chart);
    try {
      return await chart;
    } catch (error) {
      if (error instanceof NoChartThere) throw failure('chart-not-found', at(fieldOf(spec, 'chart')), error.message);
      throw cannotFetch(error, path, 'correct the archive');
    }
  }

  private async inRepository(spec: ChartSpec, source: ObjectKey, at: (field: FieldPath) => Place): Promise<Chart> {
    const id = formatKey(source);
    const { chart: name = '', version } = spec;
    const folder = this.cluster.given.get(id);
    if (folder) return chartInFolder(folder, id, { name, range: version || '*' });
    const repository = this.defined(source);
    const { url = '', type, insecure } = asHelmRepository(repository).spec;
    // A rule reports that.
    if ((type === 'oci') !== url.startsWith('oci://')) throw new CannotCheck(`the type of ${id} does not fit its URL`);
    try {
      return await this.supply.fromRepository(url, name, version || '*', { insecure });
    } catch (error) {
      if (!(error instanceof VersionMissing))
        throw cannotFetch(error, `${name} from ${url}`, `pass --source ${id}=DIR`);
      const place = at(fieldOf(spec, error.versions.length > 0 ? 'version' : 'chart'));
      // With its own login, Flux may be shown more charts.
      const doubtful = error.versions.length === 0 && valueAt(repository, 'spec', 'secretRef') !== undefined;
      throw new DoesNotRender([
        { ...place, cause: 'chart-not-found', message: describeMissing(error, name, id), doubtful },
      ]);
    }
  }

  /** An OCIRepository or ExternalArtifact holds the chart itself, and its digest goes into the version. */
  private async fromArtifact(source: ObjectKey, release: BuiltObject): Promise<FoundChart> {
    const id = formatKey(source);
    const isFetched = source.kind === 'OCIRepository' && !this.cluster.given.has(id);
    const { chart: original, digest } = isFetched
      ? await this.fetched(source, release)
      : { chart: await this.unfetched(source), digest: '' };
    const chart = this.withBuild(original, digest.split(':')[1]?.slice(0, REVISION_DIGITS) ?? UNKNOWN_REVISION);
    const owner = this.cluster.find(source) ?? release.value;
    const facts = factsOf(chart, original, {
      source,
      owner,
      spec: undefined,
      revision: digest || original.digest,
      hasIncludes: false,
    });
    return { chart, original, facts, layers: [] };
  }

  private async unfetched(source: ObjectKey): Promise<Chart> {
    const id = formatKey(source);
    const regular = this.cluster.given.get(id)?.regular ?? (await this.cluster.sources.artifactOf(source)).files;
    return chartInFolder({ regular }, id);
  }

  private async fetched(source: ObjectKey, release: BuiltObject): Promise<{ chart: Chart; digest: string }> {
    const id = formatKey(source);
    const repository = this.defined(source);
    const { url = '', ref } = asOciRepository(repository).spec;
    const key = (['digest', 'semver', 'tag'] as const).find((name) => ref[name]);
    const place = this.placeIn(repository, key ? fieldOf(ref, key) : ['spec', 'url'], release);
    const { chart, digest, reference } = await this.supply.fromOciRepository(repository).catch((error: unknown) => {
      if (!(error instanceof VersionMissing)) throw cannotFetch(error, url, `pass --source ${id}=DIR`);
      throw failure('chart-not-found', place, describeMissing(error, url.split('/').at(-1) ?? '', 'the registry'));
    });

    const tagged = parseVersion(reference.replaceAll('_', '+'));
    const version = parseVersion(chart.version);
    if (!tagged || !version || compareVersions(tagged, version) === 0) return { chart, digest };
    const message = `the tag ${reference} holds version ${chart.version}, and Flux wants them equal; write that version`;
    throw failure('chart-invalid', place, message);
  }

  private defined(key: ObjectKey): JsonObject {
    const id = formatKey(key);
    const value = this.cluster.find(key);
    const wayOut = key.kind === 'HelmChart' ? '' : `, or pass --source ${id}=DIR`;
    if (!value) throw new CannotCheck(`its source ${id} is not in the build; pass it in --with${wayOut}`);
    if (!holdsPlaceholder(value.spec)) return value;
    throw new CannotCheck(`its source ${id} has a value that is unknown; pass its variables in --with${wayOut}`);
  }

  /** For an object from outside Git, the release's reference to it. */
  private placeIn(owner: JsonObject, field: FieldPath, release: BuiltObject): Place {
    const object = owner === release.value ? release : this.cluster.builtAs(owner);
    return object ? { object, field } : { object: release, field: ['spec', 'chartRef'] };
  }

  // Hundreds of releases may share one chart.
  private withBuild(original: Chart, build: string): Chart {
    const key = `${original.digest}+${build}`;
    const chart = this.versioned.get(key) ?? asPackaged(original, build, undefined);
    this.versioned.set(key, chart);
    return chart;
  }
}

function keyIn(owner: JsonObject, { kind = '', name = '', namespace }: ChartSpec['sourceRef']): ObjectKey {
  return { kind, name, namespace: namespace || namespaceOf(owner) };
}

function failure(cause: ReleaseFault['cause'], place: Place, message: string): DoesNotRender {
  return new DoesNotRender([{ ...place, cause, message }]);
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
