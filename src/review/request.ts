import type { Kind } from '../flux/kinds.js';
import type { JsonObject } from '../syntax/json.js';

export interface User {
  readonly username: string;
  readonly groups: readonly string[];
}

/** One write, however it reached fluxgate. */
export interface ReviewRequest {
  readonly kind: Kind;
  /** Empty for a manifest that names none. */
  readonly namespace: string;
  readonly name: string;
  readonly object: JsonObject;
  /** Absent on creation. */
  readonly oldObject?: JsonObject;
  /** Absent when nobody is writing: in `check` and in the background pass. */
  readonly user?: User;
  /** From the write's options; it is how fluxgate knows its own writes. */
  readonly fieldManager?: string;
}
