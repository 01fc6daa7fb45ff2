import type { Rule } from '../../review/rule.js';

export const patchRules: readonly Rule[] = [];
