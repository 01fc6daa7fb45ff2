import { owedUpgrade } from './owed-upgrade.js';
import { postRenderers } from './post-renderers.js';
import type { Stamp } from './stamp.js';

export const stamps: readonly Stamp[] = [owedUpgrade, postRenderers];
