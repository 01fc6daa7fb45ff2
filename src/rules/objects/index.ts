import type { Rule } from '../../review/rule.js';
import { chartReference } from './chart-reference.js';
import { chartValuesDefaults } from './chart-values-defaults.js';
import { chartValuesPath } from './chart-values-path.js';
import { chartValuesStale } from './chart-values-stale.js';
import { chartVersionIgnored } from './chart-version-ignored.js';
import { chartVersionPartial } from './chart-version-partial.js';
import { dependsOnCycle } from './depends-on-cycle.js';
import { dependsOnMissing } from './depends-on-missing.js';
import { dependsOnSelf } from './depends-on-self.js';
import { gitRefIgnored } from './git-ref-ignored.js';
import { gitRef } from './git-ref.js';
import { gitSecretKeys } from './git-secret-keys.js';
import { gitSecretRequired } from './git-secret-required.js';
import { gitUrl } from './git-url.js';
import { includeCycle } from './include-cycle.js';
import { includeMissing } from './include-missing.js';
import { includeNotFollowed } from './include-not-followed.js';
import { includePath } from './include-path.js';
import { includeSelf } from './include-self.js';
import { releaseNameCollision } from './release-name-collision.js';
import { valuesDataMisread } from './values-data-misread.js';
import { valuesInlineWins } from './values-inline-wins.js';
import { valuesKeyMissing } from './values-key-missing.js';
import { valuesNotAMap } from './values-not-a-map.js';
import { valuesNotFound } from './values-not-found.js';
import { valuesTargetConflict } from './values-target-conflict.js';
import { valuesTargetOverridden } from './values-target-overridden.js';
import { versionPrereleaseFilter } from './version-prerelease-filter.js';
import { versionRange } from './version-range.js';

export const objectRules: readonly Rule[] = [
  chartReference,
  chartValuesDefaults,
  chartValuesPath,
  chartValuesStale,
  chartVersionIgnored,
  chartVersionPartial,
  dependsOnCycle,
  dependsOnMissing,
  dependsOnSelf,
  gitRefIgnored,
  gitRef,
  gitSecretKeys,
  gitSecretRequired,
  gitUrl,
  includeCycle,
  includeMissing,
  includeNotFollowed,
  includePath,
  includeSelf,
  releaseNameCollision,
  valuesDataMisread,
  valuesInlineWins,
  valuesKeyMissing,
  valuesNotAMap,
  valuesNotFound,
  valuesTargetConflict,
  valuesTargetOverridden,
  versionPrereleaseFilter,
  versionRange,
];
