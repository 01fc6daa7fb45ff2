import { posix } from 'node:path';
import { shape, text } from '../flux/view.js';
import { asRepository } from '../flux/views/git-repository.js';
import { holdsPlaceholder } from '../model/build.js';
import { formatId, type ObjectId } from '../model/object-id.js';
import type { JsonObject } from '../syntax/json.js';
import { oncePer, oncePerKey } from '../syntax/memoize.js';
import { decodeText } from '../syntax/text.js';
import { Artifact, clampedPath, type Gap, isWithin } from './artifact.js';
import type { Known } from './cluster/known.js';
import type { Need } from './cluster/maker.js';
import type { Files } from './files.js';
import { generateFiles, type Recipe, recipeOf } from './generated-artifact.js';
import { repositoryOf } from './remote-url.js';
import { CannotCheck } from './stop.js';

const asIgnoring = shape({ spec: shape({ ignore: text, layerSelector: shape({ operation: text }) }) }).view;
// Any pattern switches the default ones off.
const NOTHING_IGNORED = '!*';
// Sources that include each other twice over would double this at each level.
const MAX_FILES = 200_000;
const MAX_SOURCES = 50;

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

type Lookup = Pick<Known, 'find' | 'artifactGenerators'>;

/** The artifact of files that no source object says anything about. */
export const plainArtifactOf = oncePer((files: Files) => new Artifact(files));

// By all that decides them, so that the clusters of a run share them.
const shared = oncePerKey<Promise<Artifact>>();

/** One cluster's sources. */
export class Sources {
  constructor(
    readonly supply: SourceSupply,
    /** The root Kustomization's source. */
    private readonly rootSource: ObjectId,
  ) {}

  /** The source, and all that it is made of. */
  needsOf(source: ObjectId, known: Lookup): Need[] {
    const ids = new Map([[formatId(source), source]]);
    // It also visits the entries that it adds.
    for (const id of ids.values()) for (const part of this.partsOf(id, known)) ids.set(formatId(part), part);
    return [...ids.values()].map((id) => ({ id, content: this.contentOf(id, known) }));
  }

  /** Rejects with CannotCheck. */
  async artifactOf(source: ObjectId, known: Lookup): Promise<Artifact> {
    const id = formatId(source);
    const needs = this.needsOf(source, known);
    if (needs.length > MAX_SOURCES)
      throw new CannotCheck(`${id} is made of over ${MAX_SOURCES} sources; ${wayOut(id)}`);
    const isInCycle = needs.some((need) => this.partsOf(need.id, known).some((part) => formatId(part) === id));
    if (isInCycle) throw new CannotCheck(`${id} includes itself; ${wayOut(id)}`);

    return shared(this.supply, JSON.stringify(needs), () => this.make(source, known));
  }

  /** Whether it is the repository under review. */
  isCheckout(source: ObjectId, known: Lookup): boolean {
    return this.localFiles(source, known) === this.supply.checkout;
  }

  private partsOf(source: ObjectId, known: Lookup): ObjectId[] {
    const recipe = this.recipeOf(source, known);
    return recipe ? [...recipe.sources.values()] : includesOf(source, known).map((include) => include.source);
  }

  /** Of a local source, only what shapes its artifact counts. So it makes no difference when a plain one turns up. */
  private contentOf(source: ObjectId, known: Lookup): unknown {
    const recipe = this.recipeOf(source, known);
    if (recipe) return { sources: [...recipe.sources], copies: recipe.copies };
    const value = known.find(source);
    if (!this.localFiles(source, known)) return value && { spec: value.spec };
    return { ignore: ignoreRulesOf(value), includes: includesOf(source, known) };
  }

  private recipeOf(source: ObjectId, known: Lookup): Recipe | undefined {
    const isGenerated = source.kind === 'ExternalArtifact' && !this.supply.given.has(formatId(source));
    return isGenerated ? recipeOf(source, known.artifactGenerators()) : undefined;
  }

  private async make(source: ObjectId, known: Lookup): Promise<Artifact> {
    const id = formatId(source);
    const recipe = this.recipeOf(source, known);
    if (recipe) {
      const parts = new Map<string, Artifact>();
      for (const [alias, part] of recipe.sources) parts.set(alias, await this.artifactOf(part, known));
      return new Artifact(generateFiles(recipe, parts, wayOut(id)), { ignore: NOTHING_IGNORED });
    }

    const own = this.localFiles(source, known) ?? (await this.fetched(source, known));
    const ignore = ignoreRulesOf(known.find(source));
    const includes = includesOf(source, known);
    const gaps = submodulesOf(own, wayOut(id));
    if (ignore === undefined && includes.length + gaps.length === 0) return plainArtifactOf(own);

    const regular = new Map(own.regular);
    for (const { source: included, from, to } of includes) {
      try {
        for (const [path, file] of (await this.artifactOf(included, known)).files) {
          if (isWithin(path, from)) regular.set(posix.join(to, posix.relative(from, path)), file);
        }
      } catch (error) {
        if (!(error instanceof CannotCheck)) throw error;
        gaps.push({ folder: to, reason: `${to} is included from elsewhere, and ${error.message}` });
      }
      if (regular.size > MAX_FILES) throw new CannotCheck(`${id} has over ${MAX_FILES} files with its includes`);
    }
    return new Artifact({ ...own, regular }, { ignore, gaps });
  }

  private fetched(source: ObjectId, known: Lookup): Promise<Files> {
    const id = formatId(source);
    const value = known.find(source);
    if (!value) throw new CannotCheck(`its source ${id} is not in the build; pass it in --with, or ${wayOut(id)}`);
    if (holdsPlaceholder(value.spec))
      throw new CannotCheck(`its source ${id} has a value that is unknown; ${wayOut(id)}`);
    if (source.kind !== 'GitRepository' && source.kind !== 'OCIRepository') {
      throw new CannotCheck(`fluxgate does not fetch its source ${id}; ${wayOut(id)}`);
    }
    return this.supply.fetch(value);
  }

  private localFiles(source: ObjectId, known: Lookup): Files | undefined {
    const { given, checkout, remoteUrls } = this.supply;
    const id = formatId(source);
    if (given.has(id)) return given.get(id);
    const isBootstraps =
      source.namespace === 'flux-system' && source.name === 'flux-system' && source.kind.endsWith('Repository');
    if (isBootstraps || id === formatId(this.rootSource)) return checkout;

    const { url, ref } = asRepository(known.find(source)).spec;
    const isBranch = !ref.commit && !ref.semver && (ref.name ? ref.name.startsWith('refs/heads/') : !ref.tag);
    const isRemote = url !== undefined && remoteUrls.some((remote) => repositoryOf(remote) === repositoryOf(url));
    return source.kind === 'GitRepository' && isBranch && isRemote ? checkout : undefined;
  }
}

function wayOut(id: string): string {
  return `pass --source ${id}=DIR`;
}

function includesOf(source: ObjectId, known: Lookup): { source: ObjectId; from: string; to: string }[] {
  if (source.kind !== 'GitRepository') return [];
  return asRepository(known.find(source)).spec.include.map(({ repository: { name = '' }, fromPath, toPath }) => ({
    source: { ...source, name },
    from: clampedPath(fromPath),
    to: clampedPath(toPath || name),
  }));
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
