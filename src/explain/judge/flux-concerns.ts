import { isDeleting, isSuspended } from '../../flux/metadata.js';
import { hasCondition, isReady } from '../../flux/status.js';
import { listOf, shape, text } from '../../flux/view.js';
import { WAITS_FOR } from '../../stamps/upgrades/owed-upgrade.js';
import type { Link } from './chain.js';
import { flux, showEvents } from './commands.js';
import type { Concern } from './concern.js';

// Helm's errors run to pages; `flux events` has the rest.
const MAX_MESSAGE_LENGTH = 300;

// The leader keeps no messages, so the shared views leave them out.
const asReported = shape({
  status: shape({ conditions: listOf(shape({ type: text, status: text, reason: text, message: text })) }),
  spec: shape({ type: text }),
}).view;

/** What Flux itself says against one object. */
export function fluxConcern(link: Link): Concern | undefined {
  const { object } = link;
  if (link.isMissing) return { state: 'waiting', reason: 'it does not exist' };
  if (!object) return undefined;
  if (isDeleting(object)) return { state: 'waiting', reason: 'it is being deleted', command: showEvents(link) };
  if (isSuspended(object)) return { state: 'suspended', reason: 'it is suspended', command: flux('resume', link) };

  const { spec, status } = asReported(object);
  // Flux gives such a repository no status.
  if (link.kind === 'HelmRepository' && spec.type === 'oci') return undefined;
  if (isReady(object)) return undefined;
  const ready = status.conditions.find(({ type }) => type === 'Ready');
  if (!ready) return { state: 'waiting', reason: 'Flux has yet to reconcile it' };
  if (ready.status === 'True') return { state: 'waiting', reason: 'Flux has yet to see its latest spec' };

  const reason = `Flux reports ${[ready.reason, shortened(ready.message)].filter(Boolean).join(': ')}`;
  const hasFailed = hasCondition(object, 'Stalled') || (ready.status === 'False' && !WAITS_FOR.has(ready.reason ?? ''));
  return { state: hasFailed ? 'failing' : 'waiting', reason, command: showEvents(link) };
}

function shortened(message = ''): string {
  const line = message.replace(/\s+/g, ' ').trim();
  return line.length > MAX_MESSAGE_LENGTH ? `${line.slice(0, MAX_MESSAGE_LENGTH)}...` : line;
}
