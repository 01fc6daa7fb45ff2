import type { Spot } from '../../model/build.js';
import { DoesNotBuild } from '../stop.js';

/** flux-operator applies nothing of a ResourceSet with this fault. */
export function setFails(spot: Spot, message: string): DoesNotBuild {
  return new DoesNotBuild({ ...spot, cause: 'resource-set-failed', message });
}
