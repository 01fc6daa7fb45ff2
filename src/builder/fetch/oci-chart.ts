import type { JsonObject } from '../../syntax/json.js';
import { compileRange, highestMatches, type VersionTest } from '../../syntax/semver-match.js';
import { parseVersion } from '../../syntax/semver.js';
import { NotFound, VersionMissing, VersionUnusable } from './failure.js';
import { CHART_LAYER, ociSpec, referenceOf } from './oci-source.js';
import { type Layer, type RegistryOptions, RegistryRepository } from './registry.js';
import { highestTags } from './versions.js';

// What Helm pushed before 3.7.
const LEGACY_LAYER = 'application/tar+gzip';
const STRICT_VERSION = /^(?:0|[1-9]\d*)(?:\.(?:0|[1-9]\d*)){2}(?:[-+]|$)/;

/** A HelmRepository of the type `oci`. Its methods reject with FetchFailed. */
export class OciChartRepository {
  constructor(
    private readonly url: string,
    private readonly options: RegistryOptions,
  ) {}

  async archiveOf(chart: string, range: string): Promise<Buffer> {
    const url = `${this.url.replace(/\/+$/, '')}/${chart}`;
    const repository = new RegistryRepository(url, { ...this.options, remembersTags: true });
    const isExact = range.split('.').length >= 3 && parseVersion(range) !== undefined;
    const version = isExact ? range : versionAmong(await repository.tags(), range);
    const { bytes } = await layerOf(repository, version.replaceAll('+', '_'), [CHART_LAYER, LEGACY_LAYER]);
    return bytes;
  }
}

/** Flux lists the tags through Helm, which keeps only strict versions. */
function versionAmong(tags: readonly string[], range: string): string {
  // A tag can hold no `+`, so Helm writes `_`.
  const versions = tags.map((tag) => tag.replaceAll('_', '+'));
  const [highest] = highestTags(versions, range);
  const strict = versions.filter((version) => STRICT_VERSION.test(version));
  const [taken] = highestMatches(strict, compileRange(range) as VersionTest);
  if (taken !== undefined) return taken;
  const why = `a range in an OCI repository passes over tags with a leading v or zero; write "${highest}"`;
  throw new VersionUnusable(range, highest, why);
}

/** The layer of an OCIRepository that a `chartRef` names, and the tag or digest that led to it. */
export async function fetchOciChart(
  source: JsonObject,
  options: RegistryOptions,
): Promise<Layer & { readonly reference: string }> {
  const spec = ociSpec.view(source.spec);
  const repository = new RegistryRepository(spec.url ?? '', {
    ...options,
    insecure: spec.insecure,
    remembersTags: true,
  });
  const reference = await referenceOf(spec, repository);
  const { mediaType } = spec.layerSelector;
  return { reference, ...(await layerOf(repository, reference, mediaType ? [mediaType] : [])) };
}

async function layerOf(repository: RegistryRepository, reference: string, types: readonly string[]): Promise<Layer> {
  try {
    return await repository.layer(reference, types);
  } catch (error) {
    if (!(error instanceof NotFound)) throw error;
    // Some registries say 404 to one who may not read. One that lists its tags has let us in.
    const tags = await repository.tags().catch((): string[] => []);
    throw tags.length > 0 && !tags.includes(reference) ? new VersionMissing(reference, tags) : error;
  }
}
