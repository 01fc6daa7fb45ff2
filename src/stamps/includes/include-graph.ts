import { INCLUDE_DIGEST, INCLUDES_SEEN } from '../../flux/annotations.js';
import { annotationOf, isSuspended, nameOf, namespaceOf } from '../../flux/metadata.js';
import { generationOf, hasCondition, hasPendingRequest } from '../../flux/status.js';
import type { Artifact } from '../../flux/views/common.js';
import { asRepository } from '../../flux/views/git-repository.js';
import type { ClusterView } from '../../model/cluster-view.js';
import { sha256, shortHash } from '../../syntax/digest.js';
import type { JsonObject } from '../../syntax/json.js';
import type { IncludedCommits } from './included-commits.js';

// Each is a live read inside a review.
const MAX_REPOSITORIES = 100;

export function includedNames(repository: unknown): string[] {
  return asRepository(repository).spec.include.map((include) => include.repository.name ?? '');
}

/** In its spec, or still in its artifact. */
export function hasIncludes(repository: JsonObject): boolean {
  const { spec, status } = asRepository(repository);
  return spec.include.length > 0 || status.includedArtifacts.length > 0;
}

// Content only: a commit that leaves an artifact as it was moves nothing.
function includeDigest(artifacts: readonly Artifact[]): string {
  return sha256(artifacts.map((artifact) => `${artifact.digest}\n`).join(''));
}

/** The include digest of what the repository's artifact holds. */
export function heldDigest(repository: unknown): string {
  return includeDigest(asRepository(repository).status.includedArtifacts);
}

/** The included artifacts that the repository's own holds, by name. Empty while its status is of an older spec. */
export function heldArtifacts(repository: unknown): Map<string, Artifact> {
  const { observedGeneration = generationOf(repository), includedArtifacts } = asRepository(repository).status;
  const names = includedNames(repository);
  // Only their order ties the artifacts to the names.
  if (observedGeneration !== generationOf(repository) || names.length !== includedArtifacts.length) return new Map();
  return new Map(includedArtifacts.map((artifact, position) => [names[position] ?? '', artifact]));
}

/** Stands for the repository's artifact, and differs each time that one is published. */
export function artifactToken(repository: unknown): string {
  const { digest, lastUpdateTime } = asRepository(repository).status.artifact;
  return shortHash(digest, lastUpdateTime);
}

/** Whether the repository has published an artifact since its stamp last moved. */
export function publishedSinceStamp(repository: unknown): boolean {
  const seen = annotationOf(repository, INCLUDES_SEEN);
  return seen !== undefined && seen !== artifactToken(repository);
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
    const included = includedNames(repository).map((name) => this.repositories.get(name));
    const artifacts = included.map((one) => asRepository(one).status.artifact);
    return artifacts.every((artifact) => artifact.digest) ? includeDigest(artifacts) : undefined;
  }

  /** The commits in the root's artifact. Undefined when it is not known to hold any. */
  heldCommits(): IncludedCommits | undefined {
    const commits = new Map<string, string>();
    const collect = (repository: JsonObject | undefined): void => {
      for (const [name, { revision, digest }] of heldArtifacts(repository)) {
        if (revision === undefined || commits.has(name)) continue;
        commits.set(name, revision);
        // A repository that has moved on no longer says what its earlier artifact held.
        const included = this.repositories.get(name);
        if (asRepository(included).status.artifact.digest === digest) collect(included);
      }
    };
    collect(this.root);
    return commits.size > 0 ? Object.fromEntries(commits) : undefined;
  }

  /** A repository further down is about to get a new artifact. Waiting for it makes one change of a diamond's two. */
  isSettling(): boolean {
    const below = [...this.repositories.values()].filter((repository) => repository !== this.root);
    return below.some((repository) => repository && this.isAboutToPublish(repository));
  }

  private isAboutToPublish(repository: JsonObject): boolean {
    const stamp = annotationOf(repository, INCLUDE_DIGEST);
    if (!stamp || includedNames(repository).length === 0) return false;
    const current = this.currentDigest(repository);
    if (!current || current === heldDigest(repository)) return false;
    if (isSuspended(repository) || hasCondition(repository, 'Ready', 'False')) return false;
    return stamp !== current || publishedSinceStamp(repository) || hasPendingRequest(repository);
  }
}
