import { kindOf } from '../flux/kinds.js';
import { shape, text } from '../flux/view.js';
import { asRepository } from '../flux/views/git-repository.js';
import { allObjectsOf, type Build, type BuiltKustomization, type BuiltObject, type Place } from '../model/build.js';
import { formatId, idOf } from '../model/object-id.js';
import type { JsonObject } from '../syntax/json.js';
import { minorVersionOf } from '../syntax/minor-version.js';
import { Artifact, clampedPath } from './artifact.js';
import { fluxVersionIn } from './flux-version.js';
import { sourceOf } from './following.js';
import { buildPath } from './kustomize/build-path.js';
import { apiGroupOf } from './object-index.js';
import { repositoryOf } from './remote-url.js';
import type { SourceSupply } from './sources.js';
import { CannotCheck, DoesNotBuild } from './stop.js';
import { KustomizationTree, type Root, type TreeOptions } from './tree.js';

const asKustomization = shape({ spec: shape({ path: text }) }).view;

const NOT_EXPANDED = 'fluxgate does not expand ResourceSets; pass what they make in --with';

/** `entry` is a folder of the checkout. */
export async function buildCluster(entry: string, options: TreeOptions): Promise<Omit<Build, 'api'>> {
  const root = await findRoot(entry, options);
  let fluxVersion = options.fluxVersion ?? fluxVersionIn(root.objects);
  let tree = new KustomizationTree(root, { ...options, fluxVersion });
  // Substitution and hooks depend on the version, and a FluxInstance may lie anywhere. kustomize's results are cached by now.
  const foundLater = fluxVersion ? undefined : fluxVersionIn(valuesOf(await tree.build({ renders: false })));
  if (foundLater) {
    fluxVersion = foundLater;
    tree = new KustomizationTree(root, { ...options, fluxVersion });
  }
  const kustomizations = await tree.build({ renders: true });
  const releases = tree.releases.all;

  const objects = kustomizations.flatMap((kustomization) => kustomization.objects);
  const resourceSets = allObjectsOf({ objects, releases }).filter(({ value }) => isResourceSet(value));
  return {
    cluster: entry,
    kustomizations,
    objects,
    releases,
    outside: [...options.outside, ...options.live, ...impliedObjects(root, objects)],
    complete: resourceSets.length === 0 && kustomizations.every(({ state }) => state === 'built'),
    fluxVersion,
    kubeVersion: minorVersionOf(options.serverVersion),
    unchecked: [
      ...tree.unchecked,
      ...releases.flatMap(({ definition, unchecked }) =>
        unchecked.map((reason) => ({ ...idOf(definition.value), reason })),
      ),
      ...resourceSets.map(({ value }) => ({ ...idOf(value), reason: NOT_EXPANDED })),
    ],
  };
}

function valuesOf(kustomizations: readonly BuiltKustomization[]): JsonObject[] {
  return kustomizations.flatMap(({ objects }) => objects.map(({ value }) => value));
}

/** The entry is built once as it stands, to see whether it defines its own Kustomization. Under flux-operator it does not. */
async function findRoot(entry: string, { kustomize, supply, offline }: TreeOptions): Promise<Root> {
  const implied = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name: 'flux-system', namespace: 'flux-system' },
    spec: { path: entry, prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
  };
  const artifact = new Artifact(supply.checkout);
  const [firstFile] = artifact.list(entry).flatMap((name) => artifact.files.get(clampedPath(`${entry}/${name}`)) ?? []);
  const place: Place = { file: firstFile, field: [] };
  const root: Root = { value: implied, definition: undefined, entry: place, objects: [] };
  try {
    const { objects } = await buildPath({ artifact, kustomization: implied, inSpec: () => place, offline }, kustomize);
    const values = objects.map(({ value }) => value);
    const candidates = objects.filter(
      ({ value }) => buildsEntry(value, entry) && mayUseCheckout(value, values, supply),
    );
    const own = candidates.find(({ value }) => idOf(value).name === 'flux-system') ?? candidates[0];
    if (!own) return { ...root, objects: values };

    const applier: BuiltKustomization = {
      value: own.value,
      definition: undefined,
      state: 'unchecked',
      problem: undefined,
      objects: [],
      patches: [],
      folders: [],
      files: [],
    };
    const definition = { ...own, applier, encrypted: false, substitution: undefined };
    return { value: own.value, definition, entry: place, objects: values };
  } catch (error) {
    // The tree meets the same, and reports it.
    if (error instanceof DoesNotBuild || error instanceof CannotCheck) return root;
    throw error;
  }
}

function buildsEntry(value: JsonObject, entry: string): boolean {
  return kindOf(value) === 'Kustomization' && clampedPath(asKustomization(value).spec.path) === entry;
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
function impliedObjects({ value }: Root, objects: readonly BuiltObject[]): JsonObject[] {
  const { kind, namespace, name } = sourceOf(value);
  const source = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata: { namespace, name } };
  const itsNamespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
  const built = new Set(objects.map((object) => formatId(idOf(object.value))));
  return [value, source, itsNamespace].filter((implied) => !built.has(formatId(idOf(implied))));
}

function isResourceSet(value: JsonObject): boolean {
  return value.kind === 'ResourceSet' && apiGroupOf(value) === 'fluxcd.controlplane.io';
}
