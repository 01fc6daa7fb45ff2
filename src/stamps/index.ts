import { chartIncludes } from './chart-includes.js';
import { images } from './images.js';
import { owedUpgrade } from './owed-upgrade.js';
import { pinValues } from './pin-values.js';
import { postRenderStrategy } from './post-render-strategy.js';
import { postRenderers } from './post-renderers.js';
import { releaseIncludes } from './release-includes.js';
import { repositoryIncludes } from './repository-includes.js';
import type { Stamp } from './stamp.js';

// In order: an old debt is settled before a new one is added, and digests are taken after images are set.
export const stamps: readonly Stamp[] = [
  owedUpgrade,
  images,
  pinValues,
  postRenderers,
  postRenderStrategy,
  repositoryIncludes,
  chartIncludes,
  releaseIncludes,
];
