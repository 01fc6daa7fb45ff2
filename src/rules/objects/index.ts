import type { Rule } from '../../review/rule.js';

export const objectRules: readonly Rule[] = [];
