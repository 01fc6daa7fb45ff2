import type { BuildRule } from '../../model/rule.js';

export const referenceRules: readonly BuildRule[] = [];
