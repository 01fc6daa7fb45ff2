import { posix } from 'node:path';
import { listOf, shape, text } from '../flux/view.js';
import { reference } from '../flux/views/common.js';
import type { RepositoryFile } from '../model/build.js';
import type { ObjectId } from '../model/object-id.js';
import type { JsonObject } from '../syntax/json.js';
import { oncePer } from '../syntax/memoize.js';
import { type Artifact, clampedPath, isWithin } from './artifact.js';
import type { Files } from './files.js';
import { CannotCheck } from './stop.js';

const copy = shape({ from: text, to: text, strategy: text, exclude: listOf(text) });

const asGenerator = shape({
  metadata: reference,
  spec: shape({
    sources: listOf(shape({ alias: text, kind: text, name: text, namespace: text })),
    artifacts: listOf(shape({ name: text, copy: listOf(copy) })),
  }),
}).view;

interface Copy {
  readonly from: string;
  readonly to: string;
  readonly strategy: string;
  readonly hasExclusions: boolean;
}

/** How an ArtifactGenerator makes one ExternalArtifact. */
export interface Recipe {
  /** By their aliases. */
  readonly sources: ReadonlyMap<string, ObjectId>;
  /** As plain data, since recipes are compared. */
  readonly copies: readonly Copy[];
}

export function recipeOf({ kind, namespace, name }: ObjectId, generators: readonly JsonObject[]): Recipe | undefined {
  if (kind !== 'ExternalArtifact') return undefined;
  return generators.map((generator) => recipesIn(generator).get(`${namespace}/${name}`)).find(Boolean);
}

/** By the namespace and name of what they make. One generator may have hundreds. */
const recipesIn = oncePer((generator: JsonObject): ReadonlyMap<string, Recipe> => {
  const { metadata, spec } = asGenerator(generator);
  const recipes = spec.artifacts.map((made) => {
    const used = spec.sources.filter(({ alias }) => made.copy.some(({ from }) => from?.startsWith(`@${alias}/`)));
    const sources = used.map(
      ({ alias = '', kind = '', name = '', namespace }) =>
        [alias, { kind, name, namespace: namespace || (metadata.namespace ?? '') }] as const,
    );
    const copies = made.copy.map(({ from = '', to = '', strategy = 'Overwrite', exclude }) => ({
      from,
      to,
      strategy,
      hasExclusions: exclude.length > 0,
    }));
    return [`${metadata.namespace}/${made.name}`, { sources: new Map(sources), copies }] as const;
  });
  return new Map(recipes.toReversed());
});

/** Follows the plain copies: of a file, of a folder, and of what a folder holds (`/**`). */
export function generateFiles({ copies }: Recipe, artifacts: ReadonlyMap<string, Artifact>, wayOut: string): Files {
  const regular = new Map<string, RepositoryFile>();
  for (const { from, to, strategy, hasExclusions } of copies) {
    const [, alias = '', written = '', content] = /^@([^/]+)\/([^*?[\]]*?)(\/?\*\*)?$/.exec(from) ?? [];
    const source = artifacts.get(alias);
    const isPlain = strategy === 'Overwrite' && !hasExclusions && (!content || written === '' || content === '/**');
    if (!source || !isPlain)
      throw new CannotCheck(`its ArtifactGenerator merges, extracts, excludes or matches files; ${wayOut}`);

    const path = clampedPath(written);
    const copied = [...source.files].filter(([candidate]) => isWithin(candidate, path));
    if (copied.length === 0)
      throw new CannotCheck(`its ArtifactGenerator copies ${path}, which is not there; correct that`);
    const keepsName = !content && (to.endsWith('/') || source.isFolder(path));
    const target = clampedPath(posix.join(to.replace(/^@artifact/, ''), keepsName ? posix.basename(path) : ''));
    for (const [candidate, file] of copied) regular.set(posix.join(target, posix.relative(path, candidate)), file);
  }
  return { regular, links: new Set() };
}
