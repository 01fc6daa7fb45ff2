import { INCLUDE_DIGEST } from '../flux/annotations.js';
import { annotationOf, isSuspended, nameOf, namespaceOf } from '../flux/metadata.js';
import { hasCondition, hasPendingRequest } from '../flux/status.js';
import type { ClusterView } from '../review/cluster-view.js';
import { sha256 } from '../syntax/digest.js';
import { type JsonObject, listAt, stringAt, valueAt } from '../syntax/json.js';

// Each is a live read inside a review.
const MAX_REPOSITORIES = 100;

export function includedNames(repository: unknown): string[] {
  return listAt(repository, 'spec', 'include').map((include) => stringAt(include, 'repository', 'name') ?? '');
}

// Content only: a commit that leaves an artifact as it was moves nothing.
function includeDigest(artifacts: readonly unknown[]): string {
  return sha256(artifacts.map((artifact) => `${stringAt(artifact, 'digest')}\n`).join(''));
}

/** The include digest of what the repository's artifact holds. */
export function heldDigest(repository: JsonObject): string {
  return includeDigest(listAt(repository, 'status', 'includedArtifacts'));
}

/** A GitRepository and all that it includes, at any depth. */
export class IncludeGraph {
  private constructor(
    private readonly root: JsonObject,
    private readonly repositories: ReadonlyMap<string, JsonObject | undefined>,
  ) {}

  static async read(root: JsonObject, cluster: ClusterView, namespace = namespaceOf(root)): Promise<IncludeGraph> {
    const repositories = new Map<string, JsonObject | undefined>([[nameOf(root), root]]);
    for (let level: (JsonObject | undefined)[] = [root]; level.length > 0;) {
      const names = [...new Set(level.flatMap(includedNames))].filter((name) => !repositories.has(name));
      if (repositories.size + names.length > MAX_REPOSITORIES) {
        throw new Error(`${nameOf(root)} includes more than ${MAX_REPOSITORIES} repositories`);
      }
      level = await Promise.all(names.map((name) => cluster.get('GitRepository', namespace, name)));
      names.forEach((name, position) => repositories.set(name, level[position]));
    }
    return new IncludeGraph(root, repositories);
  }

  /** Each member of a cycle grows at every reconcile, so following one would never end. */
  hasCycle(): boolean {
    const cleared = new Set<string>();
    const leadsToCycle = (name: string, trail: readonly string[]): boolean => {
      if (trail.includes(name)) return true;
      if (cleared.has(name)) return false;
      cleared.add(name);
      return includedNames(this.repositories.get(name)).some((next) => leadsToCycle(next, [...trail, name]));
    };
    return leadsToCycle(nameOf(this.root), []);
  }

  /** The include digest of the included artifacts as they are now; undefined while one is missing. */
  currentDigest(repository = this.root): string | undefined {
    const artifacts = includedNames(repository).map((name) =>
      valueAt(this.repositories.get(name), 'status', 'artifact'),
    );
    return artifacts.every((artifact) => stringAt(artifact, 'digest')) ? includeDigest(artifacts) : undefined;
  }

  /** A repository further down is about to get a new artifact. Waiting for it makes one change of a diamond's two. */
  isSettling(): boolean {
    return [...this.repositories.values()].some((repository) => {
      if (!repository || repository === this.root || includedNames(repository).length === 0) return false;
      const [stamp, current] = [annotationOf(repository, INCLUDE_DIGEST), this.currentDigest(repository)];
      if (!stamp || !current || current === heldDigest(repository)) return false;
      if (isSuspended(repository) || hasCondition(repository, 'Ready', 'False')) return false;
      return stamp !== current || hasPendingRequest(repository);
    });
  }
}
