import type { BuildRule } from '../../model/rule.js';

/** What the API server would refuse. */
export const serverRules: readonly BuildRule[] = [];
