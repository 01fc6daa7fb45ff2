import { KINDS } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import { isReviewed, type ResourceKind, type Resources } from '../kube/resources.js';
import type { Policy } from '../model/policy.js';
import type { JsonObject } from '../syntax/json.js';
import { assess } from './judge/assessment.js';
import { type State, STATES } from './judge/concern.js';
import { Rehearsals } from './judge/rehearsal.js';
import { findingsOn, listNeighbours, type Neighbours, type StoredFinding } from './judge/stored-findings.js';
import { ClusterReader, Forbidden } from './read/cluster-reader.js';
import { findInstallation, type Health } from './read/installation.js';
import { requireNamespace } from './read/near-names.js';

export interface ReleaseStatus {
  readonly namespace: string;
  readonly name: string;
  readonly state: State;
  readonly reason: string;
}

export interface Status {
  readonly releases: readonly ReleaseStatus[];
  readonly findings: readonly StoredFinding[];
  /** Null for all. */
  readonly namespace: string | null;
  readonly fluxgate: Health;
  /** How many objects have a stamp that the leader has yet to move. */
  readonly stampsDue: number;
  /** What the user may not read, each as a sentence. */
  readonly unreadable: readonly string[];
}

export interface StatusOptions {
  /** Without one: all, or the context's for a user who may not list them all. */
  readonly namespace?: string;
  /** In place of the installed one. */
  readonly policy?: Policy;
}

// Far more than the reader has reads in flight, so that it is kept busy.
const BATCH_SIZE = 500;

export async function readStatus(resources: Resources, options: StatusOptions): Promise<Status> {
  const installed = findInstallation(resources.client);
  const policy = installed.then((found) => options.policy ?? found.policy);
  const [installation, { rehearsals, releases, neighbours }] = await Promise.all([
    installed,
    listObjects(resources, policy, options.namespace),
  ]);
  const { reader } = rehearsals;

  const statuses = await inBatches(releases, async (release) => {
    const { state, reason } = await assess('HelmRelease', release, rehearsals);
    return { namespace: namespaceOf(release), name: nameOf(release), state, reason };
  });

  const findings: StoredFinding[] = [];
  let stampsDue = 0;
  for (const kind of KINDS) {
    const objects = await reader.list(kind);
    if (objects instanceof Forbidden) continue;
    const found = await inBatches(objects, async (object) => {
      if ((await rehearsals.of(kind, object)).due.length > 0) stampsDue += 1;
      return findingsOn(kind, object, neighbours, rehearsals);
    });
    for (const finding of found.flat()) findings.push(finding);
  }

  return {
    // The API server lists by namespace and name, and the sort keeps that order within a state.
    releases: statuses.toSorted((one, other) => STATES.indexOf(one.state) - STATES.indexOf(other.state)),
    findings,
    namespace: reader.namespace || null,
    fluxgate: installation.health,
    stampsDue,
    unreadable: [...new Set([...reader.refusals, ...neighbours.refusals])],
  };
}

async function inBatches<Result>(
  objects: readonly JsonObject[],
  work: (object: JsonObject) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < objects.length; start += BATCH_SIZE) {
    results.push(...(await Promise.all(objects.slice(start, start + BATCH_SIZE).map(work))));
  }
  return results;
}

interface Listed {
  readonly rehearsals: Rehearsals;
  readonly releases: readonly JsonObject[];
  readonly neighbours: Neighbours;
}

/** Judging begins with the first page, since the API server takes as long to list the objects as that does. */
async function listObjects(resources: Resources, policy: Promise<Policy | undefined>, namespace = ''): Promise<Listed> {
  const reader = new ClusterReader(resources, namespace, (kind, objects) => {
    // An error comes again where the same objects are judged in full.
    beginWith(kind, objects).catch(() => undefined);
  });
  const prepared = policy.then((known) => new Rehearsals(reader, known));
  async function beginWith(kind: ResourceKind, objects: readonly JsonObject[]): Promise<void> {
    const rehearsals = await prepared;
    if (isReviewed(kind)) for (const object of objects) rehearsals.begin(kind, object);
  }

  const [rehearsals, releases, neighbours] = await Promise.all([
    prepared,
    reader.list('HelmRelease'),
    listNeighbours(reader),
  ]);
  if (!(releases instanceof Forbidden)) {
    if (releases.length === 0) await requireFluxAndNamespace(reader);
    return { rehearsals, releases, neighbours };
  }
  if (namespace) throw new Error(`${releases.message}; pass -n with a namespace of yours`);

  const own = await listObjects(resources, policy, resources.client.namespace);
  own.rehearsals.reader.refusals.add(releases.message);
  return own;
}

/** An empty list must not pass for a healthy cluster. */
async function requireFluxAndNamespace({ resources, namespace }: ClusterReader): Promise<void> {
  await resources.path(['HelmRelease', namespace, '']).catch((error: Error) => {
    throw new Error(`${error.message}; is Flux installed, and is this the right context?`);
  });
  if (namespace) await requireNamespace(resources.client, namespace);
}
