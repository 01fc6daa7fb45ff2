import type { Rule } from '../../review/rule.js';

export const fileRules: readonly Rule[] = [];
