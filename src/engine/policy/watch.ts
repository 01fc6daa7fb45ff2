import { setTimeout as sleep } from 'node:timers/promises';
import type { Policy } from '../../model/policy.js';
import { builtKindsOf } from '../../model/rule.js';
import { defaultPolicy } from './default.js';
import { policyFrom, readPolicyText } from './load.js';

export interface PolicyWatch {
  current(): Policy;
  stop(): void;
}

export interface PolicyListeners {
  onReload(policy: Policy): void;
  /** Called once for each wrong state of the file. The last good policy stays in force. */
  onError(error: Error): void;
  /** Says which custom rules name kinds that admission never sees: at the start, and again only when that changes. */
  onSkipped(notice: string): void;
}

// The file is read, not watched: inotify loses a file that is replaced, and a ConfigMap volume swaps a symlink above it.
const POLL_MS = 500;

/** Throws when the file is wrong at the start. */
export async function watchPolicy(file: string | undefined, listeners: PolicyListeners): Promise<PolicyWatch> {
  if (file === undefined) return { current: () => defaultPolicy, stop: () => undefined };

  const initial = await readPolicyText(file);
  let policy = await policyFrom(initial, file);
  let stopped = false;
  let lastNotice: string | undefined;
  const saySkipped = (): void => {
    const notice = describeSkipped(policy);
    if (notice !== undefined && notice !== lastNotice) listeners.onSkipped(notice);
    lastNotice = notice;
  };
  saySkipped();

  const follow = async (): Promise<void> => {
    let handled = initial;
    let previous = initial;
    for (;;) {
      await sleep(POLL_MS, undefined, { ref: false });
      const reading = await readPolicyText(file).catch((error: Error) => error);
      if (stopped) return;
      const state = reading instanceof Error ? reading.message : reading;
      // A file that is being written is empty or cut short for a moment, and both may be valid policies.
      const settled = state === previous;
      previous = state;
      if (!settled || state === handled) continue;
      handled = state;

      const next = reading instanceof Error ? reading : await policyFrom(reading, file).catch((error: Error) => error);
      if (next instanceof Error) {
        listeners.onError(next);
      } else {
        policy = next;
        listeners.onReload(next);
        saySkipped();
      }
    }
  };
  void follow();

  return {
    current: () => policy,
    stop() {
      stopped = true;
    },
  };
}

function describeSkipped({ rules }: Policy): string | undefined {
  const skipped = rules.filter((rule) => builtKindsOf(rule).length > 0);
  if (skipped.length === 0) return undefined;
  const listed = skipped.map((rule) => `${rule.id} on ${builtKindsOf(rule).join(', ')}`);
  return `skipped here, since only \`check --build\` and \`diff\` see these kinds: ${listed.join('; ')}`;
}
