import { generationOf } from '../../flux/status.js';
import type { JsonObject } from '../../syntax/json.js';
import { artifactTime, type BuiltFrom } from './built-from.js';
import { artifactToken } from './include-graph.js';

/**
 * The source's artifact is as recorded, but it may have changed and changed back in an outage. Any edit of the chart
 * in between has packaged what the source held then.
 */
export function mayHoldUndoneChange(chart: JsonObject, record: BuiltFrom, repository: JsonObject): boolean {
  const unseenEdits = generationOf(chart) - (record.generation ?? generationOf(chart));
  if (unseenEdits <= 0 || record.published === artifactToken(repository)) return false;
  // Of several builds only the last has a time, and a release may still run an earlier one of the same version.
  if (unseenEdits > 1) return true;
  return artifactTime(chart) <= artifactTime(repository);
}
