import type { BuildRule } from '../../model/rule.js';
import { crdFromOwnRelease } from '../silent/crd-from-own-release.js';
import { manifestNotListed } from '../silent/manifest-not-listed.js';
import { objectAppliedTwice } from '../silent/object-applied-twice.js';
import { patchSelectsNothing } from '../silent/patch-selects-nothing.js';
import { sopsNotDecrypted } from '../silent/sops-not-decrypted.js';
import { substitutionFails } from '../substitution/substitution-fails.js';
import { substitutionType } from '../substitution/substitution-type.js';
import { variableInScript } from '../substitution/variable-in-script.js';
import { variableNameInvalid } from '../substitution/variable-name-invalid.js';
import { variableNotSubstituted } from '../substitution/variable-not-substituted.js';
import { variableUndefined } from '../substitution/variable-undefined.js';
import { dependencyMissing } from './dependency-missing.js';
import { healthCheckMissing } from './health-check-missing.js';
import { namespaceMissing } from './namespace-missing.js';
import { sourceMissing } from './source-missing.js';
import { valuesSourceMissing } from './values-source-missing.js';
import { variableSourceMissing } from './variable-source-missing.js';

/** The rules on substitution, on references to nothing, and on what Flux passes over in silence. */
export const referenceRules: readonly BuildRule[] = [
  substitutionFails,
  substitutionType,
  variableInScript,
  variableNameInvalid,
  variableNotSubstituted,
  variableUndefined,
  dependencyMissing,
  healthCheckMissing,
  namespaceMissing,
  sourceMissing,
  valuesSourceMissing,
  variableSourceMissing,
  crdFromOwnRelease,
  manifestNotListed,
  objectAppliedTwice,
  patchSelectsNothing,
  sopsNotDecrypted,
];
