import type { Rule } from '../../review/rule.js';
import { imagesEntry } from './images-entry.js';
import { markerInsideString } from './marker-inside-string.js';
import { patchAliasExpansion } from './patch-alias-expansion.js';
import { patchCannotApply } from './patch-cannot-apply.js';
import { patchDroppedContent } from './patch-dropped-content.js';
import { patchDuplicateKey } from './patch-duplicate-key.js';
import { patchEmptyTarget } from './patch-empty-target.js';
import { patchFieldType } from './patch-field-type.js';
import { patchIsFileName } from './patch-is-file-name.js';
import { patchLegacyEntry } from './patch-legacy-entry.js';
import { patchLimit } from './patch-limit.js';
import { patchMergeDirective } from './patch-merge-directive.js';
import { patchMergeIdentity } from './patch-merge-identity.js';
import { patchMergeNotJson } from './patch-merge-not-json.js';
import { patchNoEffect } from './patch-no-effect.js';
import { patchOperation } from './patch-operation.js';
import { patchPointer } from './patch-pointer.js';
import { patchPointerUnescapedSlash } from './patch-pointer-unescaped-slash.js';
import { patchSyntax } from './patch-syntax.js';
import { patchTargetForbidden } from './patch-target-forbidden.js';
import { patchTargetNamespaceTooEarly } from './patch-target-namespace-too-early.js';
import { patchTargetNotInInventory } from './patch-target-not-in-inventory.js';
import { patchTargetRegex } from './patch-target-regex.js';
import { patchTargetRequired } from './patch-target-required.js';
import { patchTargetSelector } from './patch-target-selector.js';
import { patchTargetUnmatchable } from './patch-target-unmatchable.js';
import { patchTemplate } from './patch-template.js';
import { postrendererEmptied } from './postrenderer-emptied.js';

export const patchRules: readonly Rule[] = [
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
];
