import { isDeleting, nameOf, namespaceOf } from '../flux/metadata.js';
import { listOf, shape, text } from '../flux/view.js';
import { type CallOptions, hasCode, MERGE_PATCH } from '../kube/api-client.js';
import { resourceVersionOf, uidOf } from '../kube/objects.js';
import { standingStateOf } from '../stamps/pins/lapsed-pins.js';
import { namesSnapshot } from '../stamps/pins/pins.js';
import { originOf, partsOf, type SourceKind } from '../stamps/pins/snapshot.js';
import type { JsonObject } from '../syntax/json.js';
import type { Term, Turn } from './term.js';

// A restore may bring a release long after its snapshots, and these may be the last copy of its values.
const RESTORE_GRACE_MS = 24 * 3_600_000;

const asOwned = shape({ metadata: shape({ ownerReferences: listOf(shape({ uid: text })) }) }).view;

/** Ties each snapshot to its release, and removes those that no release uses. */
export class SnapshotKeeper {
  /** A claim changes the version, and so starts the grace period anew. */
  private readonly unused = new Map<string, { version: string | undefined; since: number }>();

  constructor(
    private readonly term: Term,
    private readonly graceMs: number,
  ) {}

  forget(key: string): void {
    this.unused.delete(key);
  }

  async run(kind: SourceKind, snapshot: JsonObject, { key, read, comeBackAfter }: Turn): Promise<void> {
    const origin = originOf(kind, snapshot);
    if (!origin) return;
    const release = read('HelmRelease', namespaceOf(snapshot), origin.release);
    if (release && uses(release, kind, snapshot)) {
      this.unused.delete(key);
      if (isOwnedBy(snapshot, release)) return;
      // The cache may hold a deleted release of this name, and the garbage collector takes what that one owns.
      const live = await this.term.resources.get(['HelmRelease', namespaceOf(release), origin.release]);
      if (live && uses(live, kind, snapshot)) await this.setOwners(kind, snapshot, [live]);
      return;
    }

    const version = resourceVersionOf(snapshot);
    const noted = this.unused.get(key);
    const since = noted && noted.version === version ? noted.since : performance.now();
    this.unused.set(key, { version, since });
    // Without an owner, it may belong to a creation that is still on its way through admission.
    const orphaned = !release && asOwned(snapshot).metadata.ownerReferences.length > 0;
    const mayBeRestored =
      !release && uidOf(read(kind, namespaceOf(snapshot), origin.source)) !== partsOf(origin.version).uid;
    const graceMs = Math.max(this.graceMs, mayBeRestored ? RESTORE_GRACE_MS : 0);
    const wait = since + graceMs - performance.now();
    if (!orphaned && wait > 0) return comeBackAfter(wait);

    // The cache may be behind, and another release may have borrowed the name.
    const users: JsonObject[] = [];
    for await (const { items } of this.term.resources.pages('HelmRelease', namespaceOf(snapshot))) {
      users.push(...items.filter((item) => uses(item, kind, snapshot)));
    }
    if (users.length > 0) return this.setOwners(kind, snapshot, users);
    const preconditions = { uid: uidOf(snapshot), resourceVersion: version };
    await this.write('DELETE', kind, snapshot, { body: { preconditions } });
  }

  // The webhook cannot do this, since a release has no uid yet when it is created.
  private async setOwners(kind: SourceKind, snapshot: JsonObject, releases: readonly JsonObject[]): Promise<void> {
    // One that is being deleted may be followed at once by a new one that needs the snapshot.
    const owners = releases.filter((release) => !isDeleting(release));
    if (owners.every((release) => isOwnedBy(snapshot, release))) return;
    const ownerReferences = owners.map((release) => ({
      apiVersion: release.apiVersion,
      kind: 'HelmRelease',
      name: nameOf(release),
      uid: uidOf(release),
    }));
    const body = { metadata: { resourceVersion: resourceVersionOf(snapshot), ownerReferences } };
    await this.write('PATCH', kind, snapshot, { body, contentType: MERGE_PATCH });
  }

  private async write(method: string, kind: SourceKind, snapshot: JsonObject, options: CallOptions): Promise<void> {
    try {
      await this.term.resources.call(method, [kind, namespaceOf(snapshot), nameOf(snapshot)], options);
    } catch (error) {
      // It changed meanwhile, and the watch will bring it back.
      if (!hasCode(error, 404, 409)) throw error;
    }
  }
}

// The state counts too: a suspension in an outage names the source, and the repair will return to the snapshot.
function uses(release: JsonObject, kind: SourceKind, snapshot: JsonObject): boolean {
  const name = nameOf(snapshot);
  if (namesSnapshot(release, { kind, snapshot: name })) return true;
  return standingStateOf(release)?.pins.some((pin) => pin.kind === kind && pin.snapshot === name) ?? false;
}

function isOwnedBy(snapshot: JsonObject, release: JsonObject): boolean {
  return asOwned(snapshot).metadata.ownerReferences.some(({ uid }) => uid === uidOf(release));
}
