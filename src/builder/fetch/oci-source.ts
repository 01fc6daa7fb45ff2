import { RE2JS } from 're2js';
import { flag, shape, text, type ViewOf } from '../../flux/view.js';
import type { JsonObject } from '../../syntax/json.js';
import { unpackArchive } from './archive.js';
import type { Content } from './content.js';
import { FetchFailed } from './failure.js';
import { type RegistryOptions, RegistryRepository } from './registry.js';
import { highestTags } from './versions.js';

export const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

export const ociSpec = shape({
  url: text,
  insecure: flag,
  ref: shape({ digest: text, semver: text, semverFilter: text, tag: text }),
  layerSelector: shape({ mediaType: text }),
});

/** What an OCIRepository holds, before ignore rules. A layer that is only copied is unpacked by its reader. */
export async function fetchOciSource(source: JsonObject, options: RegistryOptions): Promise<Content> {
  const spec = ociSpec.view(source.spec);
  const repository = new RegistryRepository(spec.url ?? '', { ...options, insecure: spec.insecure });
  const { mediaType } = spec.layerSelector;
  const { bytes } = await repository.layer(await referenceOf(spec, repository), mediaType ? [mediaType] : []);
  return unpackArchive(bytes);
}

export async function referenceOf(spec: ViewOf<typeof ociSpec>, repository: RegistryRepository): Promise<string> {
  const { digest, semver, semverFilter, tag } = spec.ref;
  if (digest) return digest;
  if (!semver) return tag || 'latest';

  const filter = compileFilter(semverFilter ?? '');
  const tags = (await repository.tags()).filter((candidate) => filter.matcher(candidate).find());
  if (spec.layerSelector.mediaType !== CHART_LAYER) return highestTags(tags, semver)[0];
  // A tag can hold no `+`, so Helm writes `_`.
  const versions = tags.map((candidate) => candidate.replaceAll('_', '+'));
  return highestTags(versions, semver)[0].replaceAll('+', '_');
}

function compileFilter(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch {
    throw new FetchFailed('spec.ref.semverFilter is no regular expression');
  }
}
