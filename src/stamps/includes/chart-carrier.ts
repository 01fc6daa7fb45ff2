import { asChart } from '../../flux/views/helm-chart.js';
import type { Edit } from '../../model/decision.js';

// Only a new generation makes Flux package a chart again, so the stamp goes into a spec field that Flux never reads:
// its carrier.

interface Carrier {
  readonly field: Edit['field'];
  readonly prefix: string;
  readonly read: (chart: unknown) => string | undefined;
}

// Nearly all authors leave this one out.
const API_VERSION: Carrier = {
  field: ['spec', 'sourceRef', 'apiVersion'],
  prefix: 'fluxgate.dev/',
  read: (chart) => asChart(chart).spec.sourceRef.apiVersion,
};

// Its owner resets this one in an outage, so it is the fallback.
const VERSION: Carrier = {
  field: ['spec', 'version'],
  prefix: '0.0.0-fluxgate.r',
  read: (chart) => asChart(chart).spec.version,
};

function stampIn(chart: unknown, { read, prefix }: Carrier): string | undefined {
  const value = read(chart);
  return value?.startsWith(prefix) ? value : undefined;
}

function authorSetsApiVersion(chart: unknown): boolean {
  return API_VERSION.read(chart) !== undefined && !stampIn(chart, API_VERSION);
}

/** What the author last wrote in `spec.version`, given what was recorded when the stamp took the field over. */
export function authorsVersion(written: unknown, recorded: string | undefined): string | undefined {
  return stampIn(written, VERSION) ? recorded : VERSION.read(written);
}

/** Undoes what a re-apply does to the stamp. One that an outage removed stays away: putting it back would rebuild. */
export function keepCarrier(written: unknown, stored: unknown): Edit[] {
  const carriers = authorSetsApiVersion(written) ? [VERSION] : [API_VERSION, VERSION];
  const edits = carriers.map((carrier) => ({ field: carrier.field, value: stampIn(stored, carrier) }));
  return edits.filter(({ value }) => value !== undefined);
}

export function setCarrier(chart: unknown, token: string): Edit {
  const { field, prefix } = authorSetsApiVersion(chart) ? VERSION : API_VERSION;
  return { field, value: prefix + token };
}

/** Whether `spec.version` holds the stamp, once this edit is applied. */
export function versionIsCarrier(chart: unknown, edit?: Edit): boolean {
  return edit?.field === VERSION.field || stampIn(chart, VERSION) !== undefined;
}

/** For a chart that fluxgate no longer follows. With another kind of source, `spec.version` is read again. */
export function removeCarrier(chart: unknown, version: string | undefined): Edit[] {
  const edits: Edit[] = [];
  if (stampIn(chart, API_VERSION)) edits.push({ field: API_VERSION.field, value: undefined });
  if (stampIn(chart, VERSION)) edits.push({ field: VERSION.field, value: version ?? '*' });
  return edits;
}
