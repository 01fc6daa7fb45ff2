import type { Cause } from '../../syntax/patch/problem.js';
import type { Inspection } from './reading.js';

/** Reports why a patch cannot be loaded, for one cause. */
export function loadProblems(wanted: Cause): Inspection {
  return ({ patch }, note) => {
    for (const { cause, offset, message } of patch.problems) if (cause === wanted) note({ offset, message });
  };
}
