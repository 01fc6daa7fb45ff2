import { isDeepStrictEqual } from 'node:util';
import type { StampDecision } from '../../engine/stamp-object.js';
import { newestEntry } from '../../flux/history.js';
import { isSuspended } from '../../flux/metadata.js';
import { asFluxObject } from '../../flux/views/common.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import { PAUSED } from '../../stamps/images/slot-choice.js';
import { chartIncludes } from '../../stamps/includes/chart-includes.js';
import { repositoryIncludes } from '../../stamps/includes/repository-includes.js';
import { debtOf } from '../../stamps/upgrades/debt.js';
import { owedUpgrade } from '../../stamps/upgrades/owed-upgrade.js';
import type { JsonObject } from '../../syntax/json.js';
import { chainOf, describe, type Link, linksOf, type StampedKind } from './chain.js';
import { unpauseImages } from './commands.js';
import type { Concern, State } from './concern.js';
import { fluxConcern } from './flux-concerns.js';
import { checkPins, type PinCheck } from './held-sources.js';
import { decisionOf, repositoryBehind, staleChart } from './include-concerns.js';
import type { Rehearsals } from './rehearsal.js';
import { givenUpUpgrade, owedUpgradeOf, pinConcerns } from './release-concerns.js';

/** How one object stands. `status` prints its state and reason, and `explain` all of it. */
export interface Assessment {
  readonly state: State;
  readonly reason: string;
  /** The one that gives the state comes first. */
  readonly concerns: readonly Concern[];
  readonly chain: Link;
  readonly pins: PinCheck;
  /** What the user may not read of all that the state depends on. */
  readonly refusals: readonly string[];
}

// Of several concerns, the one that must be dealt with first gives the state.
const PRECEDENCE: readonly State[] = ['suspended', 'failing', 'upgrade-owed', 'chart-stale', 'values-held', 'waiting'];
const NO_PINS: PinCheck = { held: [], lost: [], refusals: [] };

export async function assess(kind: StampedKind, object: JsonObject, rehearsals: Rehearsals): Promise<Assessment> {
  const chain = await chainOf(kind, object, rehearsals);
  const pins = kind === 'HelmRelease' ? await checkPins(object, rehearsals.reader) : NO_PINS;

  const own = fluxConcern(chain);
  const found = [
    owedUpgradeOf(chain),
    ...pinConcerns(chain, pins),
    // What fails further up is the cause of what waits here.
    ...(own?.state === 'waiting' ? [] : [own]),
    ...(await staleConcerns(chain, rehearsals)),
    ...inputConcerns(chain, own),
    ...(own?.state === 'waiting' ? [own] : []),
    ...stampConcerns(chain),
  ].filter((concern) => concern !== undefined);
  found.sort((one, other) => PRECEDENCE.indexOf(one.state) - PRECEDENCE.indexOf(other.state));
  const givenUp = givenUpUpgrade(chain);
  const concerns = givenUp ? [givenUp, ...found] : found;

  const ofLinks = linksOf(chain).flatMap(({ refusal, rehearsal }) => refusal ?? rehearsal?.refusals ?? []);
  const refusals = [...new Set([...ofLinks, ...pins.refusals])];
  const { state, reason } = concerns[0] ?? { state: 'current', reason: describeCurrent(chain) };
  const caveat = refusals.length > 0 ? ` (not fully checked: ${refusals.join('; ')})` : '';
  return { state, reason: reason + caveat, concerns, chain, pins, refusals };
}

/** A concern of an object further up the chain says which. */
function about(link: Link, root: Link, concern: Concern): Concern {
  return link === root ? concern : { ...concern, reason: `${describe(link)}: ${concern.reason}` };
}

async function staleConcerns(root: Link, rehearsals: Rehearsals): Promise<Concern[]> {
  const links = linksOf(root);
  const chart = links.find(({ kind }) => kind === 'HelmChart');
  // Its author has chosen a chart that new commits do not rebuild.
  if (chart && decisionOf(chart.rehearsal, chartIncludes.id)?.state === 'unused') return [];

  const concerns: Concern[] = [];
  for (const link of links.toReversed()) {
    const concern = link === chart ? await staleChart(link, rehearsals) : repositoryBehind(link);
    if (concern) concerns.push(about(link, root, chart ? concern : { ...concern, state: 'waiting' }));
  }
  return concerns;
}

/** The furthest up comes first. An object that Flux has deployed goes on running while its source is in trouble. */
function inputConcerns(root: Link, own: Concern | undefined): Concern[] {
  const inputs = linksOf(root).slice(1).toReversed();
  return inputs.flatMap((link) => {
    const concern = fluxConcern(link);
    if (!concern) return [];
    // Flux makes a release's HelmChart itself, so its absence is no news beside the release's own state.
    if (link.isMissing && link.kind === 'HelmChart') return [];
    return about(link, root, { ...concern, state: concern.state === 'failing' && own ? 'failing' : 'waiting' });
  });
}

/** The decisions on the object itself that no other concern has covered. */
function stampConcerns(root: Link): Concern[] {
  const { object, rehearsal } = root;
  if (!rehearsal || isSuspended(object)) return [];
  const owesUpgrade = debtOf(rehearsal.object) !== undefined;
  const movesSpec = !isDeepStrictEqual(rehearsal.object.spec, object?.spec);

  const concernOf = ({ stamp, state, reason, changed, event }: StampDecision): Concern | [] => {
    if (stamp === repositoryIncludes.id && state !== 'failed') return [];
    if (stamp === owedUpgrade.id) return event === 'UpgradeGivenUp' ? { state: 'failing', reason } : [];
    if (state === 'failed') return { state: 'failing', reason };
    if (reason === PAUSED) return { state: 'waiting', reason, command: unpauseImages(root) };
    if (state === 'waiting') return { state: 'waiting', reason };
    if (!changed || stamp === chartIncludes.id) return [];
    if (event === 'UpgradeRequested') return owesUpgrade ? [] : { state: 'upgrade-owed', reason };
    return state === 'recorded' && movesSpec ? { state: 'waiting', reason: `a stamp is due: ${reason}` } : [];
  };
  return rehearsal.decisions.flatMap(concernOf);
}

function describeCurrent({ kind, object }: Link): string {
  // A Kustomization has a history too, of another form.
  const entry = kind === 'HelmRelease' ? newestEntry(object) : undefined;
  if (entry) return `revision ${entry.version} is deployed, with chart ${entry.chartVersion}`;
  const applied = asKustomization(object).status.lastAppliedRevision;
  if (applied) return `${applied} is applied`;
  const { revision } = asFluxObject(object).status.artifact;
  return revision ? `its artifact is ${revision}` : 'Flux reports it ready';
}
