import { fieldOf } from '../../flux/view.js';
import type { ChartSpec } from '../../flux/views/helm-chart.js';
import { asHelmRepository } from '../../flux/views/helm-repository.js';
import { asOciRepository } from '../../flux/views/oci-repository.js';
import type { BuiltObject, Place } from '../../model/build.js';
import { doubtOnState } from '../../model/doubt.js';
import { formatId, type ObjectId } from '../../model/object-id.js';
import type { ReleaseFault } from '../../model/release.js';
import { valueAt } from '../../syntax/json.js';
import { oncePerKey } from '../../syntax/memoize.js';
import { compareVersions, parseVersion } from '../../syntax/semver.js';
import { type Artifact, clampedPath } from '../artifact.js';
import type { Known } from '../cluster/known.js';
import { VersionMissing } from '../fetch/failure.js';
import { cannotFetch } from '../fetch/fetch-source.js';
import { wayOut } from '../source/failure.js';
import type { Sources } from '../sources.js';
import { CannotCheck, DoesNotBuild, DoesNotRender } from '../stop.js';
import { knownObject, type PlaceOf, placesIn } from './chart-references.js';
import type { ChartSupply } from './chart-supply.js';
import type { Chart } from './chart.js';
import { chartInArtifact, NoChartThere } from './from-files.js';
import { chartInFolder } from './from-folder.js';
import { describeMissing } from './missing-version.js';

export interface WholeArtifact {
  readonly chart: Chart;
  /** Empty unless it is fetched from a registry. */
  readonly digest: string;
}

const HIDDEN = doubtOnState('with its own login, Flux may be shown more charts');

// By source and path. The clusters of a run share an artifact, and so its charts.
const loaded = oncePerKey<Promise<Chart>>();

/** Takes a chart, as its author wrote it, out of each kind of source. Rejects with CannotCheck or DoesNotRender. */
export class SourceCharts {
  constructor(
    private readonly known: Known,
    private readonly sources: Sources,
    private readonly supply: ChartSupply,
  ) {}

  /** `reference` is where a fault of a source from outside Git is reported. */
  async artifactOf(source: ObjectId, reference: Place): Promise<Artifact> {
    try {
      return await this.sources.artifactOf(source, this.known);
    } catch (error) {
      if (!(error instanceof DoesNotBuild)) throw error;
      const { problem } = error;
      throw new DoesNotRender([{ ...problem, ...(problem.object ? {} : reference), cause: 'chart-not-found' }]);
    }
  }

  /** At a path in a GitRepository or Bucket. */
  async atPath(artifact: Artifact, spec: ChartSpec, source: ObjectId, at: PlaceOf): Promise<Chart> {
    const from = formatId(source);
    const path = clampedPath(spec.chart);
    const chart = loaded(artifact, `${from} ${path}`, () =>
      chartInArtifact(artifact, path, { from, supply: this.supply }),
    );
    try {
      return await chart;
    } catch (error) {
      if (error instanceof NoChartThere) throw failure('chart-not-found', at(fieldOf(spec, 'chart')), error.message);
      throw cannotFetch(error, path, 'correct the archive');
    }
  }

  /** By name and range, in a HelmRepository. */
  async inRepository(spec: ChartSpec, source: ObjectId, at: PlaceOf): Promise<Chart> {
    const id = formatId(source);
    const name = spec.chart ?? '';
    const range = spec.version || '*';
    const folder = this.sources.supply.given.get(id);
    if (folder) return chartInFolder(folder, id, { name, range });

    const repository = knownObject(source, this.known);
    const { url = '', type, insecure } = asHelmRepository(repository).spec;
    // A rule reports that.
    if ((type === 'oci') !== url.startsWith('oci://'))
      throw new CannotCheck('broken', `the type of ${id} does not fit its URL`);
    try {
      return await this.supply.fromRepository(url, name, range, { insecure });
    } catch (error) {
      if (!(error instanceof VersionMissing)) {
        throw cannotFetch(error, `${name} from ${url}`, `pass --source ${id}=DIR`);
      }
      const hasChart = error.versions.length > 0;
      const place = at(fieldOf(spec, hasChart ? 'version' : 'chart'));
      const message = describeMissing(error, name, id);
      const mayBeHidden = !hasChart && valueAt(repository, 'spec', 'secretRef') !== undefined;
      throw new DoesNotRender([
        { ...place, cause: 'chart-not-found', message, doubt: mayBeHidden ? HIDDEN : undefined },
      ]);
    }
  }

  /** An OCIRepository or ExternalArtifact holds nothing but the chart. */
  async asWholeArtifact(source: ObjectId, release: BuiltObject): Promise<WholeArtifact> {
    const id = formatId(source);
    const folder = this.sources.supply.given.get(id);
    if (source.kind === 'OCIRepository') this.refuseDigestInTag(source, release);
    if (source.kind === 'OCIRepository' && !folder) return this.inRegistry(source, release);
    if (this.sources.borrowsRevision(source, this.known))
      throw new CannotCheck(
        'unsupported',
        `its chart's version rests on the revision that a generator gives ${id}; ${wayOut(source)}`,
      );
    const reference = { object: release, field: ['spec', 'chartRef'] };
    const regular = folder?.regular ?? (await this.artifactOf(source, reference)).files;
    return { chart: await chartInFolder({ regular }, id), digest: '' };
  }

  /** Where the registry takes `TAG@DIGEST`, the revision gets a second digest, which helm-controller refuses. */
  private refuseDigestInTag(source: ObjectId, release: BuiltObject): void {
    const repository = this.known.find(source);
    const { ref } = asOciRepository(repository).spec;
    if (!repository || ref.digest || ref.semver || !ref.tag?.includes('@')) return;
    const place = placesIn(repository, release, this.known)(fieldOf(ref, 'tag'));
    const message = 'Flux installs no chart from a tag that holds a digest; move the part after "@" to ref.digest';
    throw failure('chart-invalid', place, message);
  }

  private async inRegistry(source: ObjectId, release: BuiltObject): Promise<WholeArtifact> {
    const repository = knownObject(source, this.known);
    const { url = '', ref } = asOciRepository(repository).spec;
    const key = (['digest', 'semver', 'tag'] as const).find((name) => ref[name]);
    const at = placesIn(repository, release, this.known);
    const place = at(key ? fieldOf(ref, key) : ['spec', 'url']);
    const { chart, digest, reference } = await this.supply.fromOciRepository(repository).catch((error: unknown) => {
      if (!(error instanceof VersionMissing)) throw cannotFetch(error, url, `pass --source ${formatId(source)}=DIR`);
      throw failure('chart-not-found', place, describeMissing(error, url.split('/').at(-1) ?? '', 'the registry'));
    });

    const tagged = parseVersion(reference.replaceAll('_', '+'));
    const version = parseVersion(chart.version);
    if (!tagged || !version || compareVersions(tagged, version) === 0) return { chart, digest };
    const message = `the tag ${reference} holds version ${chart.version}, and Flux wants them equal; write that version`;
    throw failure('chart-invalid', place, message);
  }
}

function failure(cause: ReleaseFault['cause'], place: Place, message: string): DoesNotRender {
  return new DoesNotRender([{ ...place, cause, message }]);
}
