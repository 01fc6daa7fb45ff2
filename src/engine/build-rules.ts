import type { Rule } from '../model/rule.js';
import { buildFailed } from '../rules/build/build-failed.js';
import { buildFileInvalid } from '../rules/build/build-file-invalid.js';
import { buildInputMissing } from '../rules/build/build-input-missing.js';
import { kustomizationCycle } from '../rules/build/kustomization-cycle.js';
import { kustomizationPath } from '../rules/build/kustomization-path.js';
import { referenceRules } from '../rules/references/index.js';
import { serverRules } from '../rules/server/index.js';

export const buildRules: readonly Rule[] = [
  kustomizationPath,
  kustomizationCycle,
  buildInputMissing,
  buildFileInvalid,
  buildFailed,
  ...referenceRules,
  ...serverRules,
];
