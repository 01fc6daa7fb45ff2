import { recordedDecisionsOf } from '../../engine/decision-record.js';
import { builtInRules } from '../../engine/rules.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import type { Resources } from '../../kube/resources.js';
import type { DecisionEvent, DecisionState } from '../../model/decision.js';
import type { Policy } from '../../model/policy.js';
import type { JsonObject } from '../../syntax/json.js';
import { assess } from '../judge/assessment.js';
import { describe, inputsOf, linksOf, type ObjectName, STAMPED_KINDS, type StampedKind } from '../judge/chain.js';
import type { Concern, State } from '../judge/concern.js';
import { Rehearsals } from '../judge/rehearsal.js';
import { findingsOn, listNeighbours, type StoredFinding } from '../judge/stored-findings.js';
import { ClusterReader, Forbidden } from '../read/cluster-reader.js';
import { findInstallation, type Health } from '../read/installation.js';
import { notFound } from '../read/near-names.js';
import { fieldsOf, type FieldStory } from './fields.js';
import { type HeldKey, heldKeysOf } from './held-values.js';
import { type Source, sourcesOf } from './sources.js';
import { type Upgrade, upgradesOf } from './upgrades.js';

/** What one stamp makes of the object now, and what it last did that had an Event. */
export interface StampStory {
  readonly stamp: string;
  readonly state: DecisionState;
  readonly reason: string;
  readonly last?: { readonly event: DecisionEvent; readonly messages: readonly string[] };
}

/** All that `explain` tells. */
export interface Story extends ObjectName {
  readonly state: State;
  readonly reason: string;
  readonly concerns: readonly Concern[];
  readonly sources: readonly Source[];
  /** The objects in its namespace that are made from it. */
  readonly usedBy: readonly ObjectName[];
  readonly upgrades: readonly Upgrade[];
  readonly heldValues: readonly HeldKey[];
  readonly fields: readonly FieldStory[];
  readonly stamps: readonly StampStory[];
  readonly findings: readonly StoredFinding[];
  /** Commands, the most pressing first. */
  readonly next: readonly string[];
  readonly fluxgate: Health;
  readonly stampsDue: number;
  readonly unreadable: readonly string[];
}

export interface StoryOptions {
  readonly showValues?: boolean;
  /** In place of the installed one. */
  readonly policy?: Policy;
}

export async function readStory(
  resources: Resources,
  target: ObjectName & { kind: StampedKind },
  options: StoryOptions,
): Promise<Story> {
  const { kind, namespace, name } = target;
  const reader = new ClusterReader(resources, namespace);
  const object = await reader.get(kind, namespace, name);
  if (!object) throw await notFound(resources, target);

  const [installation, neighbours] = await Promise.all([findInstallation(resources.client), listNeighbours(reader)]);
  const rehearsals = new Rehearsals(reader, options.policy ?? installation.policy);
  const { state, reason, concerns, chain, pins } = await assess(kind, object, rehearsals);
  // The rules know an object among its neighbours by identity.
  const listed = (await reader.get(kind, namespace, name)) ?? object;
  const findings = await findingsOn(kind, listed, neighbours, rehearsals);
  const fields = await fieldsOf(kind, object, reader);

  const recorded = recordedDecisionsOf(object);
  const stamps = (chain.rehearsal?.decisions ?? []).flatMap(({ stamp, state, reason }) => {
    const last = recorded.get(stamp);
    if (state === 'kept' && !last) return [];
    if (state === 'unused') return [];
    return { stamp, state, reason, last: last && { event: last.event, messages: last.messages } };
  });

  return {
    ...target,
    state,
    reason,
    concerns,
    sources: sourcesOf(chain),
    usedBy: await usersOf(target, reader),
    upgrades: kind === 'HelmRelease' ? upgradesOf(object) : [],
    heldValues: pins.held.flatMap((held) => heldKeysOf(object, held, options.showValues ?? false)),
    fields,
    stamps,
    findings,
    next: nextCommands(concerns, findings),
    fluxgate: installation.health,
    stampsDue: linksOf(chain).filter(({ rehearsal }) => rehearsal?.due.length).length,
    unreadable: [...new Set([...reader.refusals, ...neighbours.refusals])],
  };
}

async function usersOf(target: ObjectName, reader: ClusterReader): Promise<ObjectName[]> {
  const uses = (object: JsonObject): boolean => inputsOf(object).some((input) => describe(input) === describe(target));
  const users: ObjectName[] = [];
  for (const kind of STAMPED_KINDS) {
    const objects = await reader.list(kind);
    if (objects instanceof Forbidden) continue;
    for (const user of objects.filter(uses)) users.push({ kind, namespace: namespaceOf(user), name: nameOf(user) });
  }
  return users;
}

function nextCommands(concerns: readonly Concern[], findings: readonly StoredFinding[]): string[] {
  const commands = concerns.flatMap(({ command }) => command ?? []);
  // A stamp's finding has no page.
  const rules = findings.filter(({ rule }) => builtInRules.some(({ id }) => id === rule));
  return [...new Set([...commands, ...rules.map(({ rule }) => `fluxgate rules ${rule}`)])];
}
