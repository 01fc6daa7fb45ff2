import { createHash } from 'node:crypto';
import type { Ended } from '../../cached-runs.js';
import { endedUnexplained, MachineFailed, systemReasonIn } from '../../machine.js';
import type { KustomizeFault, KustomizeResult } from '../result.js';
import { knownFaultIn } from './known-faults.js';
import { ownWords } from './own-words.js';
import { unwrap, type Unwrapped } from './unwrap.js';

// Only this folder knows kustomize's words.

const FETCHING =
  /(?:^|: )(?:Get "https?:|failed to run '|no 'git' program|hit \S+ timeout|URL is a git repository|HTTP Error)/;
// Go's addresses, and the folder of a remote base's clone.
const DIFFERS_EACH_RUN = /0x[0-9a-f]{6,}|\/kustomize-\d+/g;

/** `inputs` gives the texts of the files, of which no cause may hold a word. Throws MachineFailed. */
export function readKustomize(ended: Ended, inputs: () => Iterable<string>): KustomizeResult {
  if (ended.status === 0) return { type: 'printed', output: ended.stdout };
  const unwrapped = unwrap(errorIn(ended));
  const { folders, entry } = unwrapped;
  const steady = JSON.stringify(unwrapped).replace(DIFFERS_EACH_RUN, '');
  const fingerprint = createHash('sha256').update(steady).digest('hex');
  return { ...faultIn(unwrapped, inputs), folders, entry, fingerprint };
}

/** A crash is a refusal too, since kustomize-controller has the same code. */
function errorIn(ended: Ended): string {
  const { status, stderr } = ended;
  const error = status === 1 ? /^Error: ([^]*)/m.exec(stderr)?.[1] : undefined;
  const crash = /^(?:panic: .*|fatal error: stack overflow)/m.exec(stderr)?.[0];
  const words = error ?? crash;
  if (words === undefined) throw endedUnexplained(ended);
  return words.trim();
}

function faultIn({ innermost, entry }: Unwrapped, inputs: () => Iterable<string>): KustomizeFault {
  const unreachable = { type: 'unreachable', cause: 'a remote base or file cannot be fetched' } as const;
  const known = knownFaultIn(innermost);
  // What a server sent may be a page that asks for a login.
  const isNoManifest = known?.type === 'malformed-yaml' || known?.type === 'unnamed-object';
  if (isNoManifest && /^https?:\/\//i.test(entry ?? '')) return unreachable;
  if (known) return known;

  const reason = systemReasonIn(innermost);
  if (reason) throw new MachineFailed(`cannot run: ${reason}`);
  if (FETCHING.test(innermost)) return unreachable;
  return { type: 'refused', cause: `kustomize cannot build this: ${ownWords(innermost, inputs())}` };
}
