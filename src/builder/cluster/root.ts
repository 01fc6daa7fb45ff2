import { kindOf } from '../../flux/kinds.js';
import { asRepository } from '../../flux/views/git-repository.js';
import { type BuiltKustomization, type BuiltObject, type Place, withOrigin } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { JsonObject } from '../../syntax/json.js';
import { clampedPath } from '../artifact.js';
import { pathOf, sourceOf, unbuilt } from '../kustomization/following.js';
import { buildPath } from '../kustomize/build-path.js';
import type { Kustomize } from '../kustomize/program.js';
import { repositoryOf } from '../remote-url.js';
import { plainArtifactOf, type SourceSupply } from '../sources.js';
import { stopOf } from '../stop.js';

/** The Kustomization that builds an entry. */
export interface Root {
  readonly definition: BuiltObject;
  /** Under flux-operator it is not in Git. A fault in its spec is then reported at this place. */
  readonly impliedAt: Place | undefined;
  /** Its source, where the entry has that and no variable is in it. */
  readonly source: BuiltObject | undefined;
  /** What the entry holds as it stands. */
  readonly objects: readonly JsonObject[];
}

interface RootOptions {
  readonly kustomize: Kustomize;
  readonly supply: SourceSupply;
  readonly offline: boolean;
}

/** The entry is built once as it stands, to see whether it defines its own Kustomization. */
export async function findRoot(entry: string, { kustomize, supply, offline }: RootOptions): Promise<Root> {
  const implied = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name: 'flux-system', namespace: 'flux-system' },
    spec: { path: entry, prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
  };
  const artifact = plainArtifactOf(supply.checkout);
  const [firstFile] = artifact.list(entry).flatMap((name) => artifact.files.get(clampedPath(`${entry}/${name}`)) ?? []);
  const place: Place = { file: firstFile, field: [] };

  const request = { artifact, kustomization: implied, inSpec: () => place, offline };
  const built = await buildPath(request, kustomize).catch(stopOf);
  // The root's expansion meets the same stop, and reports it.
  const printed = built instanceof Error ? [] : built.objects;
  const objects = printed.map(({ value }) => value);
  const candidates = printed.filter(({ value }) => buildsEntry(value, entry) && mayUseCheckout(value, objects, supply));
  const own = candidates.find(({ value }) => idOf(value).name === 'flux-system') ?? candidates[0];
  const { value, origin } = own ?? { value: implied, origin: { file: undefined, patches: [] } };
  const applier: BuiltKustomization = unbuilt(value, undefined);
  const unapplied = { applier, encrypted: false, substitution: undefined };
  const definition = withOrigin({ value, ...unapplied }, origin);
  const isSource = (one: JsonObject): boolean => formatId(idOf(one)) === formatId(sourceOf(value));
  const written = printed.find((one) => isSource(one.value) && !one.text.includes('${'));
  const source = written && withOrigin({ value: written.value, ...unapplied }, written.origin);
  return { definition, source, impliedAt: own ? undefined : place, objects };
}

function buildsEntry(value: JsonObject, entry: string): boolean {
  return kindOf(value) === 'Kustomization' && pathOf(value) === entry;
}

/** Another repository may have a folder of the same name. A fork's remotes differ too, so bootstrap's name counts first. */
function mayUseCheckout(
  kustomization: JsonObject,
  values: readonly JsonObject[],
  { remoteUrls }: SourceSupply,
): boolean {
  const source = sourceOf(kustomization);
  if ([source, idOf(kustomization)].some(({ name }) => name === 'flux-system')) return true;
  const { url } = asRepository(values.find((value) => formatId(idOf(value)) === formatId(source))).spec;
  if (url !== undefined && remoteUrls.length > 0) return remoteUrls.map(repositoryOf).includes(repositoryOf(url));
  // Any repository has a root, so that path alone says nothing.
  return !buildsEntry(kustomization, '.');
}

/** The root and its source exist, or Flux would apply nothing. */
export function impliedObjects({ definition }: Root, objects: readonly BuiltObject[]): JsonObject[] {
  const { kind, namespace, name } = sourceOf(definition.value);
  const source = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata: { namespace, name } };
  const itsNamespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
  const built = new Set(objects.map(({ value }) => formatId(idOf(value))));
  return [definition.value, source, itsNamespace].filter((implied) => !built.has(formatId(idOf(implied))));
}
