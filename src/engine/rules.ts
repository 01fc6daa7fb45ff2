import type { Rule } from '../model/rule.js';
import { annotationNoEffect } from '../rules/annotations/annotation-no-effect.js';
import { annotationUnknown } from '../rules/annotations/annotation-unknown.js';
import { chartReference } from '../rules/charts/chart-reference.js';
import { chartValuesDefaults } from '../rules/charts/chart-values-defaults.js';
import { chartValuesPath } from '../rules/charts/chart-values-path.js';
import { chartValuesStale } from '../rules/charts/chart-values-stale.js';
import { chartVersionIgnored } from '../rules/charts/chart-version-ignored.js';
import { chartVersionPartial } from '../rules/charts/chart-version-partial.js';
import { includeNotFollowed } from '../rules/charts/include-not-followed.js';
import { versionPrereleaseFilter } from '../rules/charts/version-prerelease-filter.js';
import { versionRange } from '../rules/charts/version-range.js';
import { dependsOnCycle } from '../rules/dependencies/depends-on-cycle.js';
import { dependsOnMissing } from '../rules/dependencies/depends-on-missing.js';
import { dependsOnSelf } from '../rules/dependencies/depends-on-self.js';
import { expressionSyntax } from '../rules/dependencies/expression-syntax.js';
import { includeCycle } from '../rules/dependencies/include-cycle.js';
import { includeMissing } from '../rules/dependencies/include-missing.js';
import { includeSelf } from '../rules/dependencies/include-self.js';
import { fieldUnknown } from '../rules/files/field-unknown.js';
import { fileDuplicateKey } from '../rules/files/file-duplicate-key.js';
import { fileSyntax } from '../rules/files/file-syntax.js';
import { imagePolicyDeadlock } from '../rules/files/image-policy-deadlock.js';
import { kindUnknown } from '../rules/files/kind-unknown.js';
import { flux1AliasUnmatched } from '../rules/flux1/flux1-alias-unmatched.js';
import { flux1FilterSyntax } from '../rules/flux1/flux1-filter-syntax.js';
import { flux1ImageUnmapped } from '../rules/flux1/flux1-image-unmapped.js';
import { flux1PathNoString } from '../rules/flux1/flux1-path-no-string.js';
import { flux1PathSyntax } from '../rules/flux1/flux1-path-syntax.js';
import { gitRefIgnored } from '../rules/git/git-ref-ignored.js';
import { gitRef } from '../rules/git/git-ref.js';
import { gitSecretKeys } from '../rules/git/git-secret-keys.js';
import { gitSecretRequired } from '../rules/git/git-secret-required.js';
import { gitUrl } from '../rules/git/git-url.js';
import { includePath } from '../rules/git/include-path.js';
import { ignoreUnused } from '../rules/ignores/ignore-unused.js';
import { markerInJsonPatch } from '../rules/markers/marker-in-json-patch.js';
import { markerInKustomizationPatch } from '../rules/markers/marker-in-kustomization-patch.js';
import { markerInsideString } from '../rules/markers/marker-inside-string.js';
import { markerMalformed } from '../rules/markers/marker-malformed.js';
import { markerMisplaced } from '../rules/markers/marker-misplaced.js';
import { markerPolicyOtherNamespace } from '../rules/markers/marker-policy-other-namespace.js';
import { markerUnresolvable } from '../rules/markers/marker-unresolvable.js';
import { imagesEntry } from '../rules/patches/images-entry.js';
import { patchAliasExpansion } from '../rules/patches/patch-alias-expansion.js';
import { patchCannotApply } from '../rules/patches/patch-cannot-apply.js';
import { patchDroppedContent } from '../rules/patches/patch-dropped-content.js';
import { patchDuplicateKey } from '../rules/patches/patch-duplicate-key.js';
import { patchEmptyTarget } from '../rules/patches/patch-empty-target.js';
import { patchFieldType } from '../rules/patches/patch-field-type.js';
import { patchIsFileName } from '../rules/patches/patch-is-file-name.js';
import { patchLegacyEntry } from '../rules/patches/patch-legacy-entry.js';
import { patchLimit } from '../rules/patches/patch-limit.js';
import { patchMergeDirective } from '../rules/patches/patch-merge-directive.js';
import { patchMergeIdentity } from '../rules/patches/patch-merge-identity.js';
import { patchMergeNotJson } from '../rules/patches/patch-merge-not-json.js';
import { patchNoEffect } from '../rules/patches/patch-no-effect.js';
import { patchOperation } from '../rules/patches/patch-operation.js';
import { patchPointerUnescapedSlash } from '../rules/patches/patch-pointer-unescaped-slash.js';
import { patchPointer } from '../rules/patches/patch-pointer.js';
import { patchSyntax } from '../rules/patches/patch-syntax.js';
import { patchTargetForbidden } from '../rules/patches/patch-target-forbidden.js';
import { patchTargetNamespaceTooEarly } from '../rules/patches/patch-target-namespace-too-early.js';
import { patchTargetNotInInventory } from '../rules/patches/patch-target-not-in-inventory.js';
import { patchTargetRegex } from '../rules/patches/patch-target-regex.js';
import { patchTargetRequired } from '../rules/patches/patch-target-required.js';
import { patchTargetSelector } from '../rules/patches/patch-target-selector.js';
import { patchTargetUnmatchable } from '../rules/patches/patch-target-unmatchable.js';
import { patchTemplate } from '../rules/patches/patch-template.js';
import { postrendererEmptied } from '../rules/patches/postrenderer-emptied.js';
import { pathNoMatch } from '../rules/paths/path-no-match.js';
import { pathNotScalar } from '../rules/paths/path-not-scalar.js';
import { pathOverlap } from '../rules/paths/path-overlap.js';
import { pathPolicy } from '../rules/paths/path-policy.js';
import { pathSyntax } from '../rules/paths/path-syntax.js';
import { driftIgnorePath } from '../rules/releases/drift-ignore-path.js';
import { releaseNameCollision } from '../rules/releases/release-name-collision.js';
import { bucketEndpoint } from '../rules/sources/bucket-endpoint.js';
import { helmRepositoryIgnored } from '../rules/sources/helm-repository-ignored.js';
import { helmRepositoryType } from '../rules/sources/helm-repository-type.js';
import { imageAutomationBranch } from '../rules/sources/image-automation-branch.js';
import { imageAutomationTemplate } from '../rules/sources/image-automation-template.js';
import { imagePolicyChoice } from '../rules/sources/image-policy-choice.js';
import { imageRepositoryName } from '../rules/sources/image-repository-name.js';
import { ociRefIgnored } from '../rules/sources/oci-ref-ignored.js';
import { ociRef } from '../rules/sources/oci-ref.js';
import { ociUrl } from '../rules/sources/oci-url.js';
import { tagFilterExtract } from '../rules/sources/tag-filter-extract.js';
import { tagFilterSyntax } from '../rules/sources/tag-filter-syntax.js';
import { valuesDataMisread } from '../rules/values/values-data-misread.js';
import { valuesInlineWins } from '../rules/values/values-inline-wins.js';
import { valuesKeyMissing } from '../rules/values/values-key-missing.js';
import { valuesNotAMap } from '../rules/values/values-not-a-map.js';
import { valuesNotFound } from '../rules/values/values-not-found.js';
import { valuesTargetConflict } from '../rules/values/values-target-conflict.js';
import { valuesTargetOverridden } from '../rules/values/values-target-overridden.js';
import { valuesTargetPath } from '../rules/values/values-target-path.js';
import { buildRules } from './build-rules.js';

/** Findings come in this order. */
export const builtInRules: readonly Rule[] = [
  patchSyntax,
  patchIsFileName,
  patchAliasExpansion,
  patchMergeIdentity,
  patchLimit,
  patchOperation,
  patchPointer,
  patchPointerUnescapedSlash,
  patchCannotApply,
  patchTemplate,
  patchMergeDirective,
  patchMergeNotJson,
  patchFieldType,
  patchDuplicateKey,
  patchDroppedContent,
  patchNoEffect,
  patchTargetRequired,
  patchTargetForbidden,
  patchLegacyEntry,
  patchTargetRegex,
  patchTargetSelector,
  patchEmptyTarget,
  patchTargetUnmatchable,
  patchTargetNamespaceTooEarly,
  patchTargetNotInInventory,
  imagesEntry,
  postrendererEmptied,
  markerInsideString,
  annotationNoEffect,
  annotationUnknown,
  driftIgnorePath,
  flux1AliasUnmatched,
  flux1FilterSyntax,
  flux1ImageUnmapped,
  flux1PathNoString,
  flux1PathSyntax,
  markerUnresolvable,
  pathNoMatch,
  pathNotScalar,
  pathOverlap,
  pathPolicy,
  pathSyntax,
  valuesTargetPath,
  chartReference,
  chartValuesDefaults,
  chartValuesPath,
  chartValuesStale,
  chartVersionIgnored,
  chartVersionPartial,
  dependsOnCycle,
  dependsOnMissing,
  dependsOnSelf,
  expressionSyntax,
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
  fileSyntax,
  fileDuplicateKey,
  kindUnknown,
  fieldUnknown,
  imagePolicyDeadlock,
  markerInKustomizationPatch,
  markerInJsonPatch,
  markerMalformed,
  markerMisplaced,
  markerPolicyOtherNamespace,
  helmRepositoryType,
  helmRepositoryIgnored,
  ociUrl,
  ociRef,
  ociRefIgnored,
  bucketEndpoint,
  imageRepositoryName,
  imagePolicyChoice,
  imageAutomationBranch,
  imageAutomationTemplate,
  tagFilterSyntax,
  tagFilterExtract,
  ...buildRules,
  ignoreUnused,
];
