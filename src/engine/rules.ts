import type { Rule } from '../model/rule.js';
import { annotationNoEffect } from '../rules/annotations/annotation-no-effect.js';
import { annotationUnknown } from '../rules/annotations/annotation-unknown.js';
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
import { markerInJsonPatch } from '../rules/markers/marker-in-json-patch.js';
import { markerInKustomizationPatch } from '../rules/markers/marker-in-kustomization-patch.js';
import { markerInsideString } from '../rules/markers/marker-inside-string.js';
import { markerMalformed } from '../rules/markers/marker-malformed.js';
import { markerMisplaced } from '../rules/markers/marker-misplaced.js';
import { markerPolicyOtherNamespace } from '../rules/markers/marker-policy-other-namespace.js';
import { markerUnresolvable } from '../rules/markers/marker-unresolvable.js';
import { chartReference } from '../rules/objects/chart-reference.js';
import { chartValuesDefaults } from '../rules/objects/chart-values-defaults.js';
import { chartValuesPath } from '../rules/objects/chart-values-path.js';
import { chartValuesStale } from '../rules/objects/chart-values-stale.js';
import { chartVersionIgnored } from '../rules/objects/chart-version-ignored.js';
import { chartVersionPartial } from '../rules/objects/chart-version-partial.js';
import { dependsOnCycle } from '../rules/objects/depends-on-cycle.js';
import { dependsOnMissing } from '../rules/objects/depends-on-missing.js';
import { dependsOnSelf } from '../rules/objects/depends-on-self.js';
import { driftIgnorePath } from '../rules/objects/drift-ignore-path.js';
import { gitRefIgnored } from '../rules/objects/git-ref-ignored.js';
import { gitRef } from '../rules/objects/git-ref.js';
import { gitSecretKeys } from '../rules/objects/git-secret-keys.js';
import { gitSecretRequired } from '../rules/objects/git-secret-required.js';
import { gitUrl } from '../rules/objects/git-url.js';
import { includeCycle } from '../rules/objects/include-cycle.js';
import { includeMissing } from '../rules/objects/include-missing.js';
import { includeNotFollowed } from '../rules/objects/include-not-followed.js';
import { includePath } from '../rules/objects/include-path.js';
import { includeSelf } from '../rules/objects/include-self.js';
import { releaseNameCollision } from '../rules/objects/release-name-collision.js';
import { valuesDataMisread } from '../rules/objects/values-data-misread.js';
import { valuesInlineWins } from '../rules/objects/values-inline-wins.js';
import { valuesKeyMissing } from '../rules/objects/values-key-missing.js';
import { valuesNotAMap } from '../rules/objects/values-not-a-map.js';
import { valuesNotFound } from '../rules/objects/values-not-found.js';
import { valuesTargetConflict } from '../rules/objects/values-target-conflict.js';
import { valuesTargetOverridden } from '../rules/objects/values-target-overridden.js';
import { valuesTargetPath } from '../rules/objects/values-target-path.js';
import { versionPrereleaseFilter } from '../rules/objects/version-prerelease-filter.js';
import { versionRange } from '../rules/objects/version-range.js';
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
];
