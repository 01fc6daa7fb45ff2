import { basename } from 'node:path/posix';
import { isDeepStrictEqual } from 'node:util';
import { kindOf } from '../../flux/kinds.js';
import { asRepository } from '../../flux/views/git-repository.js';
import { type BuiltObject, type Place, withOrigin } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { type FieldPath, type JsonObject, valueAt } from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import { type Artifact, clampedPath, isWithin } from '../artifact.js';
import { pathOf, sourceOf, unbuilt } from '../kustomization/following.js';
import { buildPath, type PrintedObject } from '../kustomize/build-path.js';
import { asKustomizeSpec } from '../kustomize/flux-config.js';
import type { Kustomize } from '../kustomize/program.js';
import { repositoryOf } from '../remote-url.js';
import { plainArtifactOf, type SourceSupply } from '../sources.js';
import { stopOf } from '../stop.js';
import { writtenIn } from '../written-objects.js';

/** The Kustomization that builds an entry. */
export interface Root {
  readonly definition: BuiltObject;
  /** Under flux-operator it is not in Git. A fault in its spec is then reported at this place. */
  readonly impliedAt: Place | undefined;
  /** Its source, where the entry has that and no variable is in it. */
  readonly source: BuiltObject | undefined;
  /** What the entry holds as it stands. */
  readonly objects: readonly JsonObject[];
  /** Each time that it applies itself, its patches give it another spec. It is built as it is written. */
  readonly isUnsettled?: boolean;
}

type Held = Pick<PrintedObject, 'value' | 'origin'>;

interface RootOptions {
  readonly kustomize: Kustomize;
  readonly supply: SourceSupply;
  readonly offline: boolean;
}

// A root that patches itself has settled after one more build, or two if the patch adds a patch.
const MAX_ROUNDS = 4;
const WORDS_OF_FLUX = ['.toolkit.fluxcd.io/'];

/** The entry is built once as it stands, to see whether it defines its own Kustomization. */
export async function findRoot(entry: string, options: RootOptions): Promise<Root> {
  const implied = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name: 'flux-system', namespace: 'flux-system' },
    spec: { path: entry, prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
  };
  const { kustomize, supply, offline } = options;
  const artifact = plainArtifactOf(supply.checkout);
  const [firstFile] = artifact.list(entry).flatMap((name) => artifact.files.get(clampedPath(`${entry}/${name}`)) ?? []);
  const place: Place = { file: firstFile, field: [] };

  const request = { artifact, kustomization: implied, inSpec: () => place, offline };
  const built = await buildPath(request, kustomize).catch(stopOf);
  // It may build under its own root and source. If not, the root's expansion meets the same stop, and reports it.
  const held = built instanceof Error ? writtenBelow(entry, artifact) : built.objects;
  const objects = held.map(({ value }) => value);
  const candidates = held.filter(({ value }) => buildsEntry(value, entry) && mayUseCheckout(value, objects, supply));
  const own = candidates.find(({ value }) => idOf(value).name === 'flux-system') ?? candidates[0];
  if (own) return asItAppliesItself(rootOf(own, held), options);
  const misled = held.find(
    ({ value }) => formatId(idOf(value)) === formatId(idOf(implied)) && leadsNowhere(value, entry, artifact),
  );
  if (misled) return rootOf(misled, held);
  return { ...rootOf({ value: implied, origin: { file: undefined, patches: [] } }, held), impliedAt: place };
}

function rootOf(own: Held, held: readonly Held[]): Root {
  const unapplied = { applier: unbuilt(own.value, undefined), encrypted: false, substitution: undefined };
  const asBuilt = ({ value, origin }: Held): BuiltObject => withOrigin({ value, ...unapplied }, origin);
  const id = formatId(sourceOf(own.value));
  const source = held.find(({ value }) => formatId(idOf(value)) === id && !jsonText(value).includes('${'));
  const objects = held.map(({ value }) => value);
  return { definition: asBuilt(own), source: source && asBuilt(source), impliedAt: undefined, objects };
}

function writtenBelow(entry: string, { files }: Artifact): Held[] {
  const within = [...files].filter(([path]) => isWithin(path, entry));
  const written = [...writtenIn(within, [WORDS_OF_FLUX])];
  // A patch has no interval, and a kustomization.yaml may still have to give a namespace.
  const whole = written.filter(({ value }) => valueAt(value, 'spec', 'interval') && idOf(value).namespace);
  return whole.map(({ value, file }) => ({ value, origin: { file, patches: [] } }));
}

/** A root applies its own definition, with its own patches, and from then on Flux goes by that. */
async function asItAppliesItself(written: Root, { kustomize, supply, offline }: RootOptions): Promise<Root> {
  const artifact = plainArtifactOf(supply.checkout);
  const id = formatId(idOf(written.definition.value));
  const { patches, components } = asKustomizeSpec(written.definition.value.spec);
  if (patches.length + components.length === 0) return written;

  let root = written;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { definition } = root;
    const inSpec = (field: FieldPath): Place => ({ object: definition, field: ['spec', ...field] });
    const request = { artifact, kustomization: definition.value, inSpec, offline };
    const built = await buildPath(request, kustomize).catch(stopOf);
    if (built instanceof Error) return root;
    const applied = built.objects.find(({ value }) => kindOf(value) && formatId(idOf(value)) === id);
    if (!applied || isDeepStrictEqual(applied.value.spec, definition.value.spec)) return root;
    root = rootOf(applied, built.objects);
  }
  return { ...written, isUnsettled: true };
}

function buildsEntry(value: JsonObject, entry: string): boolean {
  return kindOf(value) === 'Kustomization' && pathOf(value) === entry;
}

/** Its path is misspelt, or the folder has been renamed. One that differs only at its start is from another root. */
function leadsNowhere(kustomization: JsonObject, entry: string, artifact: Artifact): boolean {
  const path = pathOf(kustomization);
  const isFromOtherRoot = entry === '.' || entry.endsWith(`/${path}`) || path.endsWith(`/${entry}`);
  return !isFromOtherRoot && !path.includes('${') && !artifact.isFolder(path);
}

/** Another repository may have a folder of the same name, and a fork has other remotes than the source names. */
function mayUseCheckout(
  kustomization: JsonObject,
  values: readonly JsonObject[],
  { remoteUrls }: SourceSupply,
): boolean {
  const source = sourceOf(kustomization);
  if ([source, idOf(kustomization)].some(({ name }) => name === 'flux-system')) return true;
  const { url } = asRepository(values.find((value) => formatId(idOf(value)) === formatId(source))).spec;
  const own = url === undefined ? undefined : repositoryOf(url);
  const remotes = remoteUrls.map(repositoryOf);
  if (own !== undefined && remotes.includes(own)) return true;

  // Any repository has a top folder, so there it takes a fork's likeness in name.
  if (buildsEntry(kustomization, '.')) return remotes.some((remote) => basename(remote) === basename(own ?? ''));
  return own === undefined || remotes.length === 0 || !values.some(needsImpliedRoot);
}

function needsImpliedRoot(value: JsonObject): boolean {
  return value.kind === 'FluxInstance' || (kindOf(value) === 'Kustomization' && sourceOf(value).name === 'flux-system');
}

/** The root and its source exist, or Flux would apply nothing. */
export function impliedObjects({ definition }: Root, objects: readonly BuiltObject[]): JsonObject[] {
  const { kind, namespace, name } = sourceOf(definition.value);
  const source = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata: { namespace, name } };
  const itsNamespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
  const built = new Set(objects.map(({ value }) => formatId(idOf(value))));
  return [definition.value, source, itsNamespace].filter((implied) => !built.has(formatId(idOf(implied))));
}
