import { type FieldPath, stringAt } from '../syntax/json.js';
import type { StampContext } from './stamp.js';

// Only a new generation makes Flux package a chart again, so the stamp goes into a spec field that Flux never reads.
// The first is left out by nearly all authors. The second is reset by its owner in an outage, so it is the fallback.
const API_VERSION = { field: ['spec', 'sourceRef', 'apiVersion'], prefix: 'fluxgate.dev/' };
const VERSION = { field: ['spec', 'version'], prefix: '0.0.0-fluxgate.r' };

function stampIn(chart: unknown, { field, prefix }: { field: FieldPath; prefix: string }): string | undefined {
  const value = stringAt(chart, ...field);
  return value?.startsWith(prefix) ? value : undefined;
}

/** What the author last wrote in `spec.version`, given what was recorded when the stamp took the field over. */
export function authorsVersion({ request }: StampContext, recorded: string | undefined): string | undefined {
  return stampIn(request.object, VERSION) ? recorded : stringAt(request.object, ...VERSION.field);
}

/** Undoes what a re-apply does to the stamp. One that an outage removed stays away: putting it back would rebuild. */
export function keepCarrier({ draft, request }: StampContext): void {
  const [apiVersion, version] = [stampIn(request.oldObject, API_VERSION), stampIn(request.oldObject, VERSION)];
  if (apiVersion && !authorSetsApiVersion(draft.object)) draft.set(API_VERSION.field, apiVersion);
  if (version) draft.set(VERSION.field, version);
}

export function setCarrier({ draft }: StampContext, token: string): void {
  const { field, prefix } = authorSetsApiVersion(draft.object) ? VERSION : API_VERSION;
  draft.set(field, prefix + token);
}

export function versionIsCarrier({ draft }: StampContext): boolean {
  return stampIn(draft.object, VERSION) !== undefined;
}

/** For a chart that fluxgate no longer follows. With another kind of source, `spec.version` is read again. */
export function releaseCarrier({ draft }: StampContext, version: string | undefined): void {
  if (stampIn(draft.object, API_VERSION)) draft.set(API_VERSION.field, undefined);
  if (stampIn(draft.object, VERSION)) draft.set(VERSION.field, version ?? '*');
}

function authorSetsApiVersion(chart: unknown): boolean {
  return stringAt(chart, ...API_VERSION.field) !== undefined && !stampIn(chart, API_VERSION);
}
