import { FLUX_KINDS, type FluxKind } from '../../flux/versions/flux-kinds.js';
import type { KnownKind, Schema } from '../../model/api.js';
import { keyOf, kindDefinedBy, ofOtherFlux } from './definitions.js';
import type { FluxExport } from './flux-program.js';

// All that holds without a definition: wherever a Flux kind has one of these fields, it is a duration.
const DURATION: Schema = { type: 'string', format: 'go-duration', nullable: true };
const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
export const DURATIONS_ONLY: Schema = {
  ...OPEN,
  properties: { spec: { ...OPEN, properties: { interval: DURATION, retryInterval: DURATION, timeout: DURATION } } },
};

/** Flux's kinds in every version that they ever had, with the schemas that the `flux` program has for them. */
export function fluxKinds(exported: FluxExport | undefined, fluxVersion: string | undefined): KnownKind[] {
  const defined = (exported?.definitions ?? []).flatMap((definition) => kindDefinedBy(definition) ?? []);
  const isOtherRelease = exported !== undefined && exported.release !== fluxVersion;
  const doubts = isOtherRelease ? ofOtherFlux(exported.release) : {};

  const kinds = new Map<string, KnownKind>();
  // The program may be newer than the table.
  for (const known of [...FLUX_KINDS.map(withoutSchemas), ...defined]) {
    const versions = new Map([...(kinds.get(keyOf(known))?.versions ?? []), ...known.versions]);
    kinds.set(keyOf(known), { ...known, origin: 'flux', versions, ...doubts });
  }
  return [...kinds.values()];
}

function withoutSchemas({ group, kind, versions }: FluxKind): KnownKind {
  const schemas = new Map(Object.keys(versions).map((version) => [version, DURATIONS_ONLY]));
  return { group, kind, namespaced: true, origin: 'flux', versions: schemas };
}
