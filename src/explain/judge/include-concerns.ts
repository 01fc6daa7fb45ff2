import { recordedDecisionsOf } from '../../engine/decision-record.js';
import { BUILT_FROM } from '../../flux/annotations.js';
import { isSuspended } from '../../flux/metadata.js';
import { isReady } from '../../flux/status.js';
import { asFluxObject } from '../../flux/views/common.js';
import type { Decision } from '../../model/decision.js';
import { Draft } from '../../model/draft.js';
import { chartIncludes } from '../../stamps/includes/chart-includes.js';
import { heldArtifacts } from '../../stamps/includes/include-graph.js';
import { describeNewCommits } from '../../stamps/includes/included-commits.js';
import { repositoryIncludes } from '../../stamps/includes/repository-includes.js';
import type { JsonObject } from '../../syntax/json.js';
import type { Link } from './chain.js';
import { flux } from './commands.js';
import type { Concern } from './concern.js';
import type { Rehearsal, Rehearsals } from './rehearsal.js';

export function decisionOf(rehearsal: Rehearsal | undefined, stamp: string): Decision | undefined {
  return rehearsal?.decisions.find((decision) => decision.stamp === stamp);
}

/** Whether a HelmChart lacks something that its source's includes hold. */
export async function staleChart(chart: Link, rehearsals: Rehearsals): Promise<Concern | undefined> {
  const { object } = chart;
  const decided = decisionOf(chart.rehearsal, chartIncludes.id);
  if (!object || !decided || decided.state === 'unused') return undefined;
  if (decided.event === 'ChartMayBeStale') return withCommand(decided.reason);
  if (decided.event) return { state: 'chart-stale', reason: `a stamp is due: ${decided.reason}` };

  const recorded = recordedDecisionsOf(object).get(chartIncludes.id);
  if (recorded?.event === 'RebuildRequested' && !isReady(object) && decided.state === 'current') {
    return { state: 'chart-stale', reason: recorded.messages.join('; ') };
  }
  if (recorded?.event !== 'ChartMayBeStale' || decided.state !== 'current') return undefined;
  // The stamp raises its doubt only at first sight, so it is shown the chart for the first time again.
  const again = decisionOf(await rehearsals.of('HelmChart', withoutRecord(object)), chartIncludes.id);
  return again?.event === 'ChartMayBeStale' ? withCommand(again.reason) : undefined;
}

/** Whether a GitRepository's artifact lacks a commit of a repository that it includes. */
export function repositoryBehind(repository: Link): Concern | undefined {
  const decided = decisionOf(repository.rehearsal, repositoryIncludes.id);
  if (!decided || decided.state === 'unused' || decided.state === 'current') return undefined;

  const held = heldArtifacts(repository.object);
  const lacking: Record<string, string> = {};
  for (const { name, object } of repository.inputs) {
    const { digest, revision = '' } = asFluxObject(object).status.artifact;
    if (digest && held.has(name) && held.get(name)?.digest !== digest) lacking[name] = revision;
  }
  const commits = describeNewCommits(lacking);
  if (!commits) return decided.state === 'waiting' ? { state: 'waiting', reason: decided.reason } : undefined;
  const command = flux(isSuspended(repository.object) ? 'resume' : 'reconcile', repository);
  return { state: 'chart-stale', reason: `its artifact lacks the included ${commits} (${decided.reason})`, command };
}

function withoutRecord(chart: JsonObject): JsonObject {
  const draft = new Draft(chart);
  draft.annotate(BUILT_FROM, undefined);
  return draft.object;
}

// The stamp's reason ends in "; to ...: COMMAND".
function withCommand(message: string): Concern {
  const [, reason = message, command] = /^(.*); to [^:]+: (.+)$/.exec(message) ?? [];
  return { state: 'chart-stale', reason, command };
}
