import { posix } from 'node:path';
import { shape, text } from '../flux/view.js';
import { asRepository } from '../flux/views/git-repository.js';
import { holdsPlaceholder } from '../model/build.js';
import { formatId, type ObjectId } from '../model/object-id.js';
import type { JsonObject } from '../syntax/json.js';
import { decodeText } from '../syntax/text.js';
import { Artifact, clampedPath, type Gap, isWithin } from './artifact.js';
import type { Files } from './files.js';
import { generateFiles, recipeOf } from './generated-artifact.js';
import { type ObjectIndex } from './object-index.js';
import { repositoryOf } from './remote-url.js';
import { CannotCheck } from './stop.js';

const asIgnoring = shape({ spec: shape({ ignore: text, layerSelector: shape({ operation: text }) }) }).view;
// Any pattern switches the default ones off.
const NOTHING_IGNORED = '!*';

/** Where the content of sources comes from. One serves all the clusters of a run. */
export interface SourceSupply {
  /** The repository under review. */
  readonly checkout: Files;
  readonly remoteUrls: readonly string[];
  /** From `--source`, by `KIND/NAMESPACE/NAME`. */
  readonly given: ReadonlyMap<string, Files>;
  /** Throws CannotCheck. */
  fetch(source: JsonObject): Promise<Files>;
}

/** One cluster's sources, each made into an artifact once. */
export class Sources {
  private readonly artifacts = new Map<string, Promise<Artifact>>();

  constructor(
    private readonly supply: SourceSupply,
    private readonly index: ObjectIndex,
    /** The root Kustomization's source. */
    private readonly rootSource: ObjectId,
  ) {}

  /** Whether the source is defined by now; with `whole`, also all that it is made of. */
  isKnown(key: ObjectId, { whole }: { whole: boolean }, trail: readonly string[] = []): boolean {
    if (trail.includes(formatId(key))) return true;
    const recipe = recipeOf(key, this.index);
    if (!recipe && !this.index.get(key) && !this.localFiles(key)) return false;
    const parts = recipe ? [...recipe.sources.values()] : this.includesOf(key).map(({ source }) => source);
    return !whole || parts.every((part) => this.isKnown(part, { whole }, [...trail, formatId(key)]));
  }

  /** Rejects with CannotCheck. */
  artifactOf(key: ObjectId): Promise<Artifact> {
    const artifact = this.artifacts.get(formatId(key)) ?? this.make(key, []);
    this.artifacts.set(formatId(key), artifact);
    return artifact;
  }

  private async make(key: ObjectId, users: readonly string[]): Promise<Artifact> {
    const id = formatId(key);
    const wayOut = `pass --source ${id}=DIR`;
    if (users.includes(id)) throw new CannotCheck(`${id} includes itself; ${wayOut}`);
    const partOf = (part: ObjectId): Promise<Artifact> => this.make(part, [...users, id]);

    const recipe = this.supply.given.has(id) ? undefined : recipeOf(key, this.index);
    if (recipe) {
      const parts = new Map<string, Artifact>();
      for (const [alias, part] of recipe.sources) parts.set(alias, await this.shared(part, partOf));
      return new Artifact(generateFiles(recipe, parts, wayOut), { ignore: NOTHING_IGNORED });
    }

    const source = this.index.get(key);
    const own = this.localFiles(key) ?? (await this.fetched(key, wayOut));
    const regular = new Map(own.regular);
    const gaps = submodulesOf(own, wayOut);
    for (const { source: included, from, to } of this.includesOf(key)) {
      try {
        for (const [path, file] of (await partOf(included)).files) {
          if (isWithin(path, from)) regular.set(posix.join(to, posix.relative(from, path)), file);
        }
      } catch (error) {
        if (!(error instanceof CannotCheck)) throw error;
        gaps.push({ folder: to, reason: `${to} is included from elsewhere, and ${error.message}` });
      }
    }
    return new Artifact({ ...own, regular }, { ignore: ignoreRulesOf(source), gaps });
  }

  // Hundreds of generated artifacts may copy from one source. One that is generated itself could lead into a cycle.
  private shared(part: ObjectId, make: (part: ObjectId) => Promise<Artifact>): Promise<Artifact> {
    return part.kind === 'ExternalArtifact' ? make(part) : this.artifactOf(part);
  }

  private fetched(key: ObjectId, wayOut: string): Promise<Files> {
    const id = formatId(key);
    const source = this.index.get(key);
    if (!source) throw new CannotCheck(`its source ${id} is not in the build; pass it in --with, or ${wayOut}`);
    if (holdsPlaceholder(source.spec)) throw new CannotCheck(`its source ${id} has a value that is unknown; ${wayOut}`);
    if (key.kind !== 'GitRepository' && key.kind !== 'OCIRepository') {
      throw new CannotCheck(`fluxgate does not fetch its source ${id}; ${wayOut}`);
    }
    return this.supply.fetch(source);
  }

  /** Whether it is the repository under review. */
  isCheckout(key: ObjectId): boolean {
    return this.localFiles(key) === this.supply.checkout;
  }

  private localFiles(key: ObjectId): Files | undefined {
    const { given, checkout, remoteUrls } = this.supply;
    const id = formatId(key);
    if (given.has(id)) return given.get(id);
    const isBootstraps =
      key.namespace === 'flux-system' && key.name === 'flux-system' && key.kind.endsWith('Repository');
    if (isBootstraps || id === formatId(this.rootSource)) return checkout;

    const { url, ref } = asRepository(this.index.get(key)).spec;
    const isBranch = !ref.commit && !ref.semver && (ref.name ? ref.name.startsWith('refs/heads/') : !ref.tag);
    const isRemote = url !== undefined && remoteUrls.some((remote) => repositoryOf(remote) === repositoryOf(url));
    return key.kind === 'GitRepository' && isBranch && isRemote ? checkout : undefined;
  }

  private includesOf(key: ObjectId): { source: ObjectId; from: string; to: string }[] {
    if (key.kind !== 'GitRepository') return [];
    return asRepository(this.index.get(key)).spec.include.map(({ repository: { name = '' }, fromPath, toPath }) => ({
      source: { ...key, name },
      from: clampedPath(fromPath),
      to: clampedPath(toPath || name),
    }));
  }
}

/** A layer that is copied is the artifact as it stands. */
export function ignoreRulesOf(source: JsonObject | undefined): string | undefined {
  const { ignore, layerSelector } = asIgnoring(source).spec;
  return layerSelector.operation === 'copy' ? NOTHING_IGNORED : ignore;
}

/** A submodule may not be checked out here, while Flux fetches it. */
function submodulesOf({ regular }: Files, wayOut: string): Gap[] {
  const listing = regular.get('.gitmodules');
  if (!listing) return [];
  return [...decodeText(listing.read()).matchAll(/^\s*path\s*=\s*(.+?)\s*$/gm)].map(([, path]) => ({
    folder: clampedPath(path),
    reason: `${path} is a Git submodule; check it out, or ${wayOut}`,
  }));
}
