import { asGenerator, CAPTURE } from '../../flux/views/artifact-generator.js';
import { holdsPlaceholder } from '../../model/build.js';
import { idOf, type ObjectId } from '../../model/object-id.js';
import { append } from '../../syntax/lists.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { Artifact, DEFAULT_PATTERNS } from '../artifact.js';
import { CannotCheck } from '../stop.js';
import { wayOut } from './failure.js';
import { applyCopy, type Copy } from './generator-copy.js';
import { type Captures, capturesFor, filledIn } from './path-pattern.js';
import { Staging } from './staging.js';

/** How an ArtifactGenerator makes one entry of its `artifacts`. It is plain data, since recipes are compared. */
export interface Recipe {
  readonly generator: ObjectId;
  readonly name: string;
  readonly pathPattern: string | undefined;
  /** With a `pathPattern`, the names of all the entries. */
  readonly names: readonly string[];
  readonly sources: readonly (readonly [alias: string, source: ObjectId])[];
  readonly copies: readonly Copy[];
  /** It has the revision of a source, and not that of its content. */
  readonly borrowsRevision: boolean;
}

/** Those that may make this source. Which of the ones with a pattern does, only the files tell. */
export function recipesFor({ kind, namespace, name }: ObjectId, generators: readonly JsonObject[]): Recipe[] {
  if (kind !== 'ExternalArtifact') return [];
  const own = generators.map(recipesIn).filter((one) => one.namespace === namespace);
  const [named] = own.flatMap(({ byName }) => byName.get(name) ?? []);
  return named ? [named] : own.flatMap(({ patterned }) => patterned).filter((recipe) => mayGive(recipe.name, name));
}

/** Rejects with CannotCheck or SourceFails. */
export async function generate(
  wanted: ObjectId,
  recipes: readonly Recipe[],
  artifactOf: (source: ObjectId) => Promise<Artifact>,
): Promise<Artifact> {
  for (const recipe of recipes) {
    if (
      holdsPlaceholder([
        recipe.pathPattern ?? '',
        ...recipe.copies.flatMap(({ from, to, exclude }) => [from, to, ...exclude]),
      ])
    )
      throw new CannotCheck('variable', `its ArtifactGenerator has a value that is unknown; ${wayOut(wanted)}`);
    const sources = new Map<string, Artifact>();
    for (const [alias, source] of recipe.sources) sources.set(alias, await artifactOf(source));
    const captures: Captures | undefined = recipe.pathPattern ? capturesFor(wanted, recipe, sources) : new Map();
    if (!captures) continue;

    const staging = new Staging();
    for (const copy of recipe.copies) {
      const filled = { ...copy, from: filledIn(copy.from, captures), to: filledIn(copy.to, captures) };
      applyCopy(filled, { staging, sources, wanted, generator: recipe.generator });
    }
    // source-watcher reads no `.sourceignore`.
    return new Artifact(staging, { patterns: DEFAULT_PATTERNS, gaps: staging.gaps });
  }
  throw new CannotCheck(
    'source',
    `no folder gives ${wanted.name} by its ArtifactGenerator's pathPattern; add one, or ${wayOut(wanted)}`,
  );
}

function mayGive(template: string, name: string): boolean {
  const fixed = template.split(CAPTURE);
  return name.startsWith(fixed[0] ?? '') && name.endsWith(fixed.at(-1) ?? '');
}

// One generator may have hundreds.
const recipesIn = oncePer((value: JsonObject) => {
  const generator = idOf(value);
  const { pathPattern, sources, artifacts } = asGenerator(value).spec;
  const names = pathPattern ? artifacts.map(({ name = '' }) => name) : [];
  const recipes = artifacts.map((made, position): Recipe => {
    const paths = [pathPattern, ...made.copy.map(({ from }) => from)];
    const used = sources.filter(({ alias }) => paths.some((path) => path?.startsWith(`@${alias}/`)));
    return {
      generator,
      name: made.name ?? '',
      pathPattern,
      names,
      sources: used.map(({ alias = '', kind = '', name = '', namespace }) => [
        alias,
        { kind, name, namespace: namespace || generator.namespace },
      ]),
      copies: made.copy.map(({ from = '', to = '', strategy = 'Overwrite', exclude }, step) => ({
        from,
        to,
        strategy,
        exclude: exclude.filter((pattern) => pattern !== undefined),
        field: ['spec', 'artifacts', position, 'copy', step, 'from'],
      })),
      borrowsRevision: Boolean(made.revision),
    };
  });
  const byName = new Map<string, Recipe[]>();
  for (const recipe of pathPattern ? [] : recipes) append(byName, recipe.name, recipe);
  return { namespace: generator.namespace, byName, patterned: pathPattern ? recipes : [] };
});
