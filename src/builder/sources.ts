import { type BuiltObject, holdsPlaceholder } from '../model/build.js';
import { formatId, type ObjectId } from '../model/object-id.js';
import type { GapCause } from '../syntax/cannot-check.js';
import type { JsonObject } from '../syntax/json.js';
import { oncePer, oncePerKey } from '../syntax/memoize.js';
import { Artifact } from './artifact.js';
import type { Known } from './cluster/known.js';
import type { Need } from './cluster/maker.js';
import type { Files } from './files.js';
import { SourceFails, wayOut } from './source/failure.js';
import { generate, type Recipe, recipesFor } from './source/generator.js';
import { type Cloning, cloningOf, treeOf } from './source/git-tree.js';
import { bucketArtifactOf, ignoreRulesOf, prefixOf } from './source/ignoring.js';
import { type Include, includesOf, withIncludes } from './source/includes.js';
import { holdsCheckout, type Origin, originOf } from './source/own-source.js';
import { CannotCheck } from './stop.js';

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

type Lookup = Pick<Known, 'find' | 'builtAs' | 'artifactGenerators' | 'instances'>;

/** All that a source's object says about how its files become an artifact. */
type Shaping = Cloning & { ignore: string | undefined; prefix: string; includes: readonly Include[] };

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
    /** That source as the entry has it. A root that fails on its own source makes nothing, and so not that either. */
    private readonly inEntry?: BuiltObject,
  ) {}

  /** The source, and all that it is made of. */
  needsOf(source: ObjectId, known: Lookup): Need[] {
    const ids = new Map([[formatId(source), source]]);
    // It also visits the entries that it adds.
    for (const id of ids.values()) for (const part of this.partsOf(id, known)) ids.set(formatId(part), part);
    return [...ids.values()].map((id) => ({ id, ...this.contentOf(id, known) }));
  }

  /** Rejects with CannotCheck or DoesNotBuild. */
  async artifactOf(source: ObjectId, known: Lookup): Promise<Artifact> {
    try {
      return await this.sharedArtifactOf(source, known);
    } catch (error) {
      if (!(error instanceof SourceFails)) throw error;
      const value = this.find(error.source, known);
      const built = value && known.builtAs(value);
      const mayBeInEntry = this.isRoots(error.source) && JSON.stringify(value) === JSON.stringify(this.inEntry?.value);
      throw error.at(built ?? (mayBeInEntry ? this.inEntry : undefined));
    }
  }

  /** Whether it is the repository under review. */
  isCheckout(source: ObjectId, known: Lookup): boolean {
    return this.localFiles(source, known) === this.supply.checkout;
  }

  /** Whether its files are at hand without a fetch. */
  isLocal(source: ObjectId, known: Lookup): boolean {
    return this.localFiles(source, known) !== undefined;
  }

  /** Whether another source copies from it. */
  isMadeOfCheckout(source: ObjectId, known: Lookup): boolean {
    const [, ...parts] = this.needsOf(source, known);
    return parts.some(({ id }) => this.isCheckout(id, known));
  }

  /** Whether a generator gives it the revision of another source. */
  borrowsRevision(source: ObjectId, known: Lookup): boolean {
    return this.recipesFor(source, known).some(({ borrowsRevision }) => borrowsRevision);
  }

  private async sharedArtifactOf(source: ObjectId, known: Lookup): Promise<Artifact> {
    const id = formatId(source);
    const needs = this.needsOf(source, known);
    if (needs.length > MAX_SOURCES)
      throw new CannotCheck('limit', `${id} is made of over ${MAX_SOURCES} sources; ${wayOut(source)}`);
    const isInCycle = needs.some((need) => this.partsOf(need.id, known).some((part) => formatId(part) === id));
    if (isInCycle) throw new CannotCheck('broken', `${id} includes itself; ${wayOut(source)}`);

    return shared(this.supply, JSON.stringify(needs), () => this.make(source, known));
  }

  private isRoots(source: ObjectId): boolean {
    return formatId(source) === formatId(this.rootSource);
  }

  private find(source: ObjectId, known: Lookup): JsonObject | undefined {
    return known.find(source) ?? (this.isRoots(source) ? this.inEntry?.value : undefined);
  }

  private partsOf(source: ObjectId, known: Lookup): ObjectId[] {
    const generated = this.recipesFor(source, known).flatMap(({ sources }) => sources.map(([, part]) => part));
    return [...generated, ...includesOf(source, this.find(source, known)).map((include) => include.source)];
  }

  /** Of a local source, only what shapes its artifact counts. So it makes no difference when a plain one turns up. */
  private contentOf(source: ObjectId, known: Lookup): Omit<Need, 'id'> {
    const recipes = this.recipesFor(source, known);
    if (recipes.length > 0) return { content: recipes, namesPaths: true };
    const value = this.find(source, known);
    const files = this.localFiles(source, known);
    if (!files) return { content: value && { spec: value.spec, isInDoubt: this.isInDoubt(source, known) } };
    const content = shapingOf(source, value, files);
    return { content, namesPaths: content.sparse.length + content.includes.length > 0 };
  }

  private recipesFor(source: ObjectId, known: Lookup): Recipe[] {
    const isGenerated = source.kind === 'ExternalArtifact' && !this.supply.given.has(formatId(source));
    return isGenerated ? recipesFor(source, known.artifactGenerators()) : [];
  }

  private async make(source: ObjectId, known: Lookup): Promise<Artifact> {
    const artifactOf = (part: ObjectId): Promise<Artifact> => this.sharedArtifactOf(part, known);
    const recipes = this.recipesFor(source, known);
    if (recipes.length > 0) return generate(source, recipes, artifactOf);

    const value = this.find(source, known);
    const own = this.localFiles(source, known) ?? (await this.fetched(source, known));
    const shaping = shapingOf(source, value, own);
    const { ignore, includes } = shaping;
    if (
      holdsPlaceholder([
        ignore ?? '',
        shaping.prefix,
        ...shaping.sparse,
        ...includes.flatMap(({ from, to }) => [from, to]),
      ])
    )
      throw new CannotCheck(
        'variable',
        `its source ${formatId(source)} has a value that is unknown; pass its variables in --with`,
      );
    if (source.kind === 'Bucket') return bucketArtifactOf(own, value);
    // Whatever made it has packed it.
    if (source.kind === 'ExternalArtifact') return new Artifact(own, { patterns: [] });

    const { files, gaps, whyOmitted } = treeOf(source, own, shaping);
    if (files === own && ignore === undefined && includes.length + gaps.length === 0) return plainArtifactOf(own);
    const mayHoldThem = this.supply.given.has(formatId(source));
    const staging = await withIncludes(files, { source, includes, mayHoldThem, artifactOf });
    return new Artifact(staging, { ignore, whyOmitted, gaps: [...gaps, ...staging.gaps] });
  }

  private fetched(source: ObjectId, known: Lookup): Promise<Files> {
    const cannot = (cause: GapCause, why: string): CannotCheck => new CannotCheck(cause, `${why} ${wayOut(source)}`);
    const id = formatId(source);
    const value = known.find(source);
    if (!value) throw cannot('source', `its source ${id} is not in the build; pass it in --with, or`);
    if (holdsPlaceholder(value.spec)) throw cannot('variable', `its source ${id} has a value that is unknown;`);
    if (!/^(?:Git|OCI)Repository$/.test(source.kind))
      throw cannot('unsupported', `fluxgate does not fetch its source ${id};`);
    if (this.isInDoubt(source, known))
      throw cannot(
        'source',
        `nothing tells whether the branch of ${id} is the one under review; pass the root's source in --with, or`,
      );
    return this.supply.fetch(value);
  }

  private localFiles(source: ObjectId, known: Lookup): Files | undefined {
    const { given, checkout } = this.supply;
    return given.get(formatId(source)) ?? (this.holdsCheckout(source, known) ? checkout : undefined);
  }

  private isInDoubt(source: ObjectId, known: Lookup): boolean {
    return this.holdsCheckout(source, known) === undefined;
  }

  private holdsCheckout(source: ObjectId, known: Lookup): boolean | undefined {
    if (this.isRoots(source)) return true;
    const origin = originOf(known.find(source));
    const root = originOf(this.find(this.rootSource, known));
    const isBootstraps = /^\w+Repository\/flux-system\/flux-system$/.test(formatId(source));
    if (isBootstraps && !(origin && root)) return true;
    return origin ? holdsCheckout(origin, root ?? syncedByOperator(known), this.supply.remoteUrls) : false;
  }
}

function shapingOf(source: ObjectId, value: JsonObject | undefined, files: Files): Shaping {
  const includes = includesOf(source, value);
  return { ...cloningOf(value, files), includes, ignore: ignoreRulesOf(value), prefix: prefixOf(value) };
}

function syncedByOperator(known: Lookup): Origin | undefined {
  const { kind = 'GitRepository', url, ref } = known.instances().find(({ sync }) => sync.url)?.sync ?? {};
  return url && ref && !holdsPlaceholder([url, ref]) ? { kind, url, ref } : undefined;
}
