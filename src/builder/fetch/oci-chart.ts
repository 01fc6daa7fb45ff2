import type { JsonObject } from '../../syntax/json.js';
import { parseVersion } from '../../syntax/semver.js';
import { NotFound, VersionMissing } from './failure.js';
import { CHART_LAYER, ociSpec, referenceOf } from './oci-source.js';
import { type Layer, type RegistryOptions, RegistryRepository } from './registry.js';
import { chartVersionIn } from './versions.js';

// What Helm pushed before 3.7.
const LEGACY_LAYER = 'application/tar+gzip';

/** A HelmRepository of the type `oci`. Its methods reject with FetchFailed. */
export class OciChartRepository {
  constructor(
    private readonly url: string,
    private readonly options: RegistryOptions,
  ) {}

  async archiveOf(chart: string, range: string): Promise<Buffer> {
    const url = `${this.url.replace(/\/+$/, '')}/${chart}`;
    const repository = new RegistryRepository(url, { ...this.options, remembersTags: true });
    // A tag can hold no `+`, so Helm writes `_`.
    const versions = async (): Promise<string[]> => (await repository.tags()).map((tag) => tag.replaceAll('_', '+'));
    const isExact = range.split('.').length >= 3 && parseVersion(range) !== undefined;
    const version = isExact ? range : chartVersionIn(await versions(), range);
    const { bytes } = await layerOf(repository, version.replaceAll('+', '_'), [CHART_LAYER, LEGACY_LAYER]);
    return bytes;
  }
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
