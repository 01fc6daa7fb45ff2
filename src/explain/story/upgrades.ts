import { upgradeCausesOf } from '../../engine/decision-record.js';
import { listOf, number, shape, text, type ViewOf } from '../../flux/view.js';
import type { JsonObject } from '../../syntax/json.js';

/** One Helm revision, and why it was made. */
export interface Upgrade {
  readonly revision: number;
  /** These three are absent once Flux has dropped the revision from its history. */
  readonly status?: string;
  readonly time?: string;
  readonly chartVersion?: string;
  readonly reasons: readonly string[];
}

const entry = shape({
  version: number,
  status: text,
  action: text,
  lastDeployed: text,
  chartName: text,
  chartVersion: text,
  configDigest: text,
});
type Entry = ViewOf<typeof entry>;
const asHistory = shape({ status: shape({ history: listOf(entry) }) }).view;

/** Newest first: the revisions in Flux's history, and older ones for which a stamp still has its reason. */
export function upgradesOf(release: JsonObject): Upgrade[] {
  const history = new Map(asHistory(release).status.history.map((one) => [one.version ?? 0, one]));
  const newest = Math.max(0, ...history.keys());
  const causes = upgradeCausesOf(release).filter(({ after }) => after < newest);
  const revisions = new Set([...history.keys(), ...causes.map(({ after }) => after + 1)]);

  return [...revisions]
    .sort((one, other) => other - one)
    .map((revision) => {
      const known = history.get(revision);
      const ofStamps = causes.filter(({ after }) => after + 1 === revision).flatMap(({ messages }) => messages);
      const before = history.get(revision - 1);
      // Flux also marks the revision that a rollback went back to.
      const isRollback = known?.action === 'rollback' && (revision === newest || before?.status === 'failed');
      const ofFlux = isRollback ? ['Flux rolled back'] : differences(known, before);
      const reasons = [...new Set([...ofStamps.map(inRetrospect), ...ofFlux])];
      return { revision, status: known?.status, time: known?.lastDeployed, chartVersion: known?.chartVersion, reasons };
    });
}

export function inRetrospect(message: string): string {
  return message.replace(/^an upgrade is (?:requested|due) because /, '');
}

/** What Flux's own history tells. */
function differences(now: Entry | undefined, before: Entry | undefined): string[] {
  if (now?.version === 1 || (now?.action === 'install' && !before)) return ['Flux installed it'];
  if (!now || !before) return [];
  const reasons: string[] = [];
  if (now.chartName !== before.chartName) reasons.push(`its chart moved from ${before.chartName} to ${now.chartName}`);
  if (now.chartVersion !== before.chartVersion) reasons.push(`its chart moved on from ${before.chartVersion}`);
  if (now.configDigest !== before.configDigest) reasons.push('its values changed');
  return reasons;
}
