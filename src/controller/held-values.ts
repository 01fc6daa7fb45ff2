import { REFRESH_VALUES } from '../flux/annotations.js';
import { namespaceOf } from '../flux/metadata.js';
import { asObject } from '../flux/views/common.js';
import { type Pin, pinStateOf } from '../stamps/pins/pins.js';
import {
  heldKeys,
  isTakenFrom,
  mayPin,
  remakeSnapshot,
  type SnapshotPin,
  snapshotPinsOf,
} from '../stamps/pins/snapshot-pins.js';
import { versionOf } from '../stamps/pins/snapshot.js';
import { shortHash } from '../syntax/digest.js';
import { type JsonObject, valueAt } from '../syntax/json.js';
import type { Notice } from './notices.js';
import type { Term, Turn } from './term.js';

const TAKE_AGAIN = `change the HelmRelease or give ${REFRESH_VALUES} a new value`;

/** Tells when a pinned release's source differs from its snapshot. */
export class HeldValues {
  /** The keys of the releases that hold something back. */
  readonly releases = new Set<string>();
  /** The versions that were last compared for each release, so that its status writes cost no reads. */
  private readonly compared = new Map<string, string>();

  constructor(private readonly term: Term) {}

  forget(key: string): void {
    this.releases.delete(key);
    this.compared.delete(key);
  }

  async run(release: JsonObject, { key, read }: Turn): Promise<void> {
    const pins = snapshotPinsOf(release).filter((pin) => mayPin(pin, this.term.policy()));
    // While a new chart version arrives, a changed source is taken.
    if (pins.length === 0 || pinStateOf(release)?.arriving) {
      this.term.events.report(key, 'values', release, []);
      return this.forget(key);
    }

    const cached = ({ kind }: Pin, name: string): JsonObject | undefined => read(kind, namespaceOf(release), name);
    const versions = JSON.stringify(
      pins.map((pin) => [pin, versionOf(cached(pin, pin.source)), versionOf(cached(pin, pin.snapshot))]),
    );
    if (this.compared.get(key) === versions) return;

    const notices: Notice[] = [];
    for (const pin of pins) {
      // If the snapshot of an untouched source is missing, it is being restored.
      if (isTakenFrom(release, pin, cached(pin, pin.source))) continue;
      notices.push(...(await this.compare(release, pin)));
    }
    this.term.events.report(key, 'values', release, notices);
    if (notices.some(({ reason }) => reason === 'ValuesHeldBack')) this.releases.add(key);
    else this.releases.delete(key);
    this.compared.set(key, versions);
  }

  private async compare(release: JsonObject, pin: SnapshotPin): Promise<Notice[]> {
    const { resources } = this.term;
    const { kind, source, snapshot } = pin;
    const readLive = (name: string): Promise<JsonObject | undefined> =>
      resources.get([kind, namespaceOf(release), name]);
    const [live, copy] = await Promise.all([readLive(source), readLive(snapshot)]);
    if (!copy && remakeSnapshot(release, pin, live)) return [];
    if (!copy && !isTakenFrom(release, pin, undefined)) {
      const message = `The snapshot ${snapshot} of ${kind} ${source} is gone; to take the current values, ${TAKE_AGAIN}`;
      return [{ type: 'Warning', reason: 'SnapshotMissing', message }];
    }
    const keys = heldKeys(release, pin, live, copy);
    if (keys.length === 0) return [];
    const message = `${kind} ${source} differs from its snapshot, so its change is not deployed; to take it, ${TAKE_AGAIN}`;
    // Each edit has an author who should hear of it. But nothing that is derived from a Secret's data may show.
    const edit = kind === 'Secret' ? '' : shortHash(keys.map((key) => valueAt(asObject(live).data, key)));
    return [{ type: 'Normal', reason: 'ValuesHeldBack', message, occasion: snapshot + edit }];
  }
}
