import type { Stamp } from '../model/stamp.js';
import { ignoredValues } from '../stamps/images/ignored-values.js';
import { images } from '../stamps/images/images.js';
import { chartIncludes } from '../stamps/includes/chart-includes.js';
import { releaseIncludes } from '../stamps/includes/release-includes.js';
import { repositoryIncludes } from '../stamps/includes/repository-includes.js';
import { pinValues } from '../stamps/pins/pin-values.js';
import { owedUpgrade } from '../stamps/upgrades/owed-upgrade.js';
import { postRenderStrategy } from '../stamps/upgrades/post-render-strategy.js';
import { postRenderers } from '../stamps/upgrades/post-renderers.js';

// In order: an old debt is settled before a new one is added, and digests are taken after images are set.
// The last one only warns, so it is the first to go without where the annotations are full.
export const stamps: readonly Stamp[] = [
  owedUpgrade,
  images,
  pinValues,
  postRenderers,
  postRenderStrategy,
  repositoryIncludes,
  chartIncludes,
  releaseIncludes,
  ignoredValues,
];
