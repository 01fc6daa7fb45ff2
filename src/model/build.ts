import type { JsonObject } from '../syntax/json.js';
import type { Fault } from './finding.js';

/** All that Flux would apply to one cluster. */
export interface Build {
  readonly objects: readonly JsonObject[];
}

export interface BuildFault extends Fault {
  /** What `field` belongs to. */
  readonly object: JsonObject;
}
