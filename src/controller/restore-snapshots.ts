import { isDeleting, nameOf, namespaceOf } from '../flux/metadata.js';
import { storeSnapshot } from '../kube/store-snapshot.js';
import { pinStateOf } from '../stamps/pins/pins.js';
import type { JsonObject } from '../syntax/json.js';
import { isTakenFrom, mayPin, remakeSnapshot, type SnapshotPin, snapshotPinsOf } from '../stamps/pins/snapshot-pins.js';
import type { Notice } from './notices.js';
import type { Term, Turn } from './term.js';

interface Attempt {
  readonly notice?: Notice;
  readonly error?: Error;
}

/** Makes a release's missing snapshots again, where the source still has what they held. */
export async function restoreSnapshots(term: Term, release: JsonObject, { key, read }: Turn): Promise<void> {
  const attempts: Attempt[] = [];
  for (const pin of snapshotPinsOf(release).filter((one) => mayPin(one, term.policy()))) {
    if (read(pin.kind, namespaceOf(release), pin.snapshot)) continue;
    const source = read(pin.kind, namespaceOf(release), pin.source);
    if (source && (pin.digest || isTakenFrom(release, pin, source))) attempts.push(await restore(term, release, pin));
  }
  const notices = attempts.flatMap(({ notice }) => notice ?? []);
  term.events.report(key, 'snapshots', release, notices);
  for (const { error } of attempts) if (error) throw error;
}

// The cache may be behind on any of the three objects, so all are read live.
async function restore({ resources, signal }: Term, release: JsonObject, pin: SnapshotPin): Promise<Attempt> {
  const { kind, snapshot } = pin;
  const namespace = namespaceOf(release);
  if (await resources.get([kind, namespace, snapshot])) return {};

  const current = await resources.get(['HelmRelease', namespace, nameOf(release)]);
  if (!current || isDeleting(current)) return {};
  if (!pinStateOf(current)?.pins.some((other) => other.snapshot === snapshot)) return {};

  const remade = remakeSnapshot(release, pin, await resources.get([kind, namespace, pin.source]));
  if (!remade || signal.aborted) return {};

  const gone = `The snapshot ${snapshot} of ${kind} ${pin.source}`;
  try {
    await storeSnapshot(resources, remade, false);
  } catch (error) {
    const message = `${gone} is gone, and ${(error as Error).message}`;
    return { notice: { type: 'Warning', reason: 'SnapshotMissing', message }, error: error as Error };
  }
  const message = `${gone} was gone, and is made again from the unchanged source`;
  return { notice: { type: 'Normal', reason: 'SnapshotRestored', message } };
}
