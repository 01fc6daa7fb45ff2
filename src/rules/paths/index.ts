import type { Rule } from '../../review/rule.js';

export const pathRules: readonly Rule[] = [];
