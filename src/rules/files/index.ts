import type { Rule } from '../../review/rule.js';
import { fieldUnknown } from './field-unknown.js';
import { fileDuplicateKey } from './file-duplicate-key.js';
import { fileSyntax } from './file-syntax.js';
import { imagePolicyDeadlock } from './image-policy-deadlock.js';
import { kindUnknown } from './kind-unknown.js';
import { markerInJsonPatch } from './marker-in-json-patch.js';
import { markerInKustomizationPatch } from './marker-in-kustomization-patch.js';
import { markerMalformed } from './marker-malformed.js';
import { markerMisplaced } from './marker-misplaced.js';
import { markerPolicyOtherNamespace } from './marker-policy-other-namespace.js';

export const fileRules: readonly Rule[] = [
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
