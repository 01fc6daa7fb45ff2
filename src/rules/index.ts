import type { Rule } from '../review/rule.js';
import { fileRules } from './files/index.js';
import { objectRules } from './objects/index.js';
import { patchRules } from './patches/index.js';
import { pathRules } from './paths/index.js';

export const builtInRules: readonly Rule[] = [...patchRules, ...pathRules, ...objectRules, ...fileRules];
