import type { Rule } from '../model/rule.js';
import { crdComesLater } from '../rules/definitions/crd-comes-later.js';
import { crdMissing } from '../rules/definitions/crd-missing.js';
import { dependsOnDeadlock } from '../rules/dependencies/depends-on-deadlock.js';
import { syncSecretMissing } from '../rules/git/sync-secret-missing.js';
import { buildFailed } from '../rules/kustomize/build-failed.js';
import { buildFileInvalid } from '../rules/kustomize/build-file-invalid.js';
import { buildInputMissing } from '../rules/kustomize/build-input-missing.js';
import { resourceSetFailed } from '../rules/kustomize/resource-set-failed.js';
import { sourceFails } from '../rules/kustomize/source-fails.js';
import { kustomizationCycle } from '../rules/kustomize/kustomization-cycle.js';
import { kustomizationPath } from '../rules/kustomize/kustomization-path.js';
import { lockdownRefused } from '../rules/kustomize/lockdown-refused.js';
import { changeDeletesData } from '../rules/changes/change-deletes-data.js';
import { changeImmutable } from '../rules/changes/change-immutable.js';
import { changeLeavesBehind } from '../rules/changes/change-leaves-behind.js';
import { changeMissed } from '../rules/changes/change-missed.js';
import { changeNotBuilt } from '../rules/changes/change-not-built.js';
import { changeReinstalls } from '../rules/changes/change-reinstalls.js';
import { changeRemovesIgnored } from '../rules/changes/change-removes-ignored.js';
import { changeUnchecked } from '../rules/changes/change-unchecked.js';
import { claimUnused } from '../rules/references/claim-unused.js';
import { dependencyMissing } from '../rules/references/dependency-missing.js';
import { grantMissing } from '../rules/references/grant-missing.js';
import { healthCheckMissing } from '../rules/references/health-check-missing.js';
import { namespaceMissing } from '../rules/references/namespace-missing.js';
import { keyMissing } from '../rules/references/key-missing.js';
import { listenerMissing } from '../rules/references/listener-missing.js';
import { portMissing } from '../rules/references/port-missing.js';
import { referenceMissing } from '../rules/references/reference-missing.js';
import { replicasAutoscaled } from '../rules/references/replicas-autoscaled.js';
import { selectorMatchesNothing } from '../rules/references/selector-matches-nothing.js';
import { sourceMissing } from '../rules/references/source-missing.js';
import { valuesSourceMissing } from '../rules/references/values-source-missing.js';
import { variableSourceMissing } from '../rules/references/variable-source-missing.js';
import { chartInvalid } from '../rules/render/chart-invalid.js';
import { chartKubeVersion } from '../rules/render/chart-kube-version.js';
import { chartNotFound } from '../rules/render/chart-not-found.js';
import { hookNeedsLaterObject } from '../rules/render/hook-needs-later-object.js';
import { hookUnknown } from '../rules/render/hook-unknown.js';
import { postrendererFailed } from '../rules/render/postrenderer-failed.js';
import { postrendererMatchesNothing } from '../rules/render/postrenderer-matches-nothing.js';
import { renderFailed } from '../rules/render/render-failed.js';
import { renderOutputInvalid } from '../rules/render/render-output-invalid.js';
import { valuesHidden } from '../rules/render/values-hidden.js';
import { valuesIgnored } from '../rules/render/values-ignored.js';
import { valuesSchema } from '../rules/render/values-schema.js';
import { valuesUnquoted } from '../rules/render/values-unquoted.js';
import { apiVersionNotServed } from '../rules/server/api-version-not-served.js';
import { builtInRuleFailed } from '../rules/server/built-in-rule-failed.js';
import { crdRuleFailed } from '../rules/server/crd-rule-failed.js';
import { fieldInvalid } from '../rules/server/field-invalid.js';
import { fieldNotInSchema } from '../rules/server/field-not-in-schema.js';
import { imageInvalid } from '../rules/server/image-invalid.js';
import { metadataInvalid } from '../rules/server/metadata-invalid.js';
import { namespaceNotSpecified } from '../rules/server/namespace-not-specified.js';
import { valueNotString } from '../rules/server/value-not-string.js';
import { crdFromOwnRelease } from '../rules/silent/crd-from-own-release.js';
import { imageSelectsNothing } from '../rules/silent/image-selects-nothing.js';
import { manifestNotListed } from '../rules/silent/manifest-not-listed.js';
import { objectAppliedTwice } from '../rules/silent/object-applied-twice.js';
import { patchSelectsNothing } from '../rules/silent/patch-selects-nothing.js';
import { roleMatchesNothing } from '../rules/silent/role-matches-nothing.js';
import { sopsNotDecrypted } from '../rules/silent/sops-not-decrypted.js';
import { valuesFromReplaced } from '../rules/silent/values-from-replaced.js';
import { substitutionFails } from '../rules/substitution/substitution-fails.js';
import { substitutionType } from '../rules/substitution/substitution-type.js';
import { variableInScript } from '../rules/substitution/variable-in-script.js';
import { variableNameInvalid } from '../rules/substitution/variable-name-invalid.js';
import { variableNotSubstituted } from '../rules/substitution/variable-not-substituted.js';
import { variableUndefined } from '../rules/substitution/variable-undefined.js';
import { variableUnused } from '../rules/substitution/variable-unused.js';

/** The rules that only `check --build` and `diff` run. */
export const buildRules: readonly Rule[] = [
  kustomizationPath,
  kustomizationCycle,
  sourceFails,
  buildInputMissing,
  buildFileInvalid,
  buildFailed,
  resourceSetFailed,
  lockdownRefused,
  substitutionFails,
  substitutionType,
  variableInScript,
  variableNameInvalid,
  variableNotSubstituted,
  variableUndefined,
  variableUnused,
  dependencyMissing,
  healthCheckMissing,
  namespaceMissing,
  sourceMissing,
  valuesSourceMissing,
  variableSourceMissing,
  claimUnused,
  grantMissing,
  keyMissing,
  listenerMissing,
  portMissing,
  referenceMissing,
  replicasAutoscaled,
  selectorMatchesNothing,
  crdComesLater,
  dependsOnDeadlock,
  crdFromOwnRelease,
  crdMissing,
  manifestNotListed,
  objectAppliedTwice,
  patchSelectsNothing,
  imageSelectsNothing,
  roleMatchesNothing,
  sopsNotDecrypted,
  syncSecretMissing,
  valuesFromReplaced,
  chartNotFound,
  chartInvalid,
  chartKubeVersion,
  valuesSchema,
  renderFailed,
  renderOutputInvalid,
  postrendererFailed,
  postrendererMatchesNothing,
  hookNeedsLaterObject,
  hookUnknown,
  valuesHidden,
  valuesIgnored,
  valuesUnquoted,
  namespaceNotSpecified,
  apiVersionNotServed,
  fieldInvalid,
  valueNotString,
  fieldNotInSchema,
  crdRuleFailed,
  builtInRuleFailed,
  metadataInvalid,
  imageInvalid,
  changeImmutable,
  changeRemovesIgnored,
  changeDeletesData,
  changeReinstalls,
  changeLeavesBehind,
  changeMissed,
  changeNotBuilt,
  changeUnchecked,
];
