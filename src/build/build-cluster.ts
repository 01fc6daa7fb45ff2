import { kindOf } from '../flux/kinds.js';
import { shape, text } from '../flux/view.js';
import { asRepository } from '../flux/views/git-repository.js';
import type { Build, BuiltKustomization, BuiltObject, Place, Unchecked } from '../model/build.js';
import type { JsonObject } from '../syntax/json.js';
import { Artifact, clampedPath } from './artifact.js';
import { fluxVersionIn } from './flux-version.js';
import { buildPath } from './kustomize/build-path.js';
import { apiGroupOf, formatKey, keyOfValue } from './object-index.js';
import { repositoryOf } from './remote-url.js';
import type { SourceSupply } from './sources.js';
import { CannotCheck, DoesNotBuild } from './stop.js';
import { KustomizationTree, type Root, sourceOf, type TreeOptions } from './tree.js';

const asKustomization = shape({ spec: shape({ path: text }) }).view;

const NOT_EXPANDED: Partial<Record<string, string>> = {
  'fluxcd.controlplane.io/ResourceSet': 'fluxgate does not expand ResourceSets; pass what they make in --with',
  'helm.toolkit.fluxcd.io/HelmRelease': 'fluxgate does not render charts, so only the HelmRelease itself is reviewed',
};

export interface ClusterOptions extends TreeOptions {
  readonly kubeVersion: string | undefined;
}

/** `entry` is a folder of the checkout. */
export async function buildCluster(entry: string, options: ClusterOptions): Promise<Omit<Build, 'api'>> {
  const root = await findRoot(entry, options);
  let fluxVersion = options.fluxVersion ?? fluxVersionIn(root.objects);
  let tree = new KustomizationTree(root, { ...options, fluxVersion });
  let kustomizations = await tree.build();
  // Substitution depends on the version, and a FluxInstance may lie anywhere. kustomize's results are cached by now.
  const foundLater = fluxVersion ? undefined : fluxVersionIn(valuesOf(kustomizations));
  if (foundLater) {
    fluxVersion = foundLater;
    tree = new KustomizationTree(root, { ...options, fluxVersion });
    kustomizations = await tree.build();
  }

  const objects = kustomizations.flatMap((kustomization) => kustomization.objects);
  const makesObjects = objects.some(({ value }) => value.kind === 'ResourceSet');
  return {
    cluster: entry,
    kustomizations,
    objects,
    outside: [...options.outside, ...options.live, ...impliedObjects(root, objects)],
    complete: !makesObjects && kustomizations.every(({ state }) => state === 'built'),
    fluxVersion,
    kubeVersion: options.kubeVersion,
    unchecked: [...tree.unchecked, ...objects.flatMap(notExpanded)],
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
    const own = candidates.find(({ value }) => keyOfValue(value).name === 'flux-system') ?? candidates[0];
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
  if ([source, keyOfValue(kustomization)].some(({ name }) => name === 'flux-system')) return true;
  const { url } = asRepository(values.find((value) => formatKey(keyOfValue(value)) === formatKey(source))).spec;
  if (url !== undefined && remoteUrls.length > 0) return remoteUrls.map(repositoryOf).includes(repositoryOf(url));
  // Any repository has a root, so that path alone says nothing.
  return !buildsEntry(kustomization, '.');
}

/** The root and its source exist, or Flux would apply nothing. */
function impliedObjects({ value }: Root, objects: readonly BuiltObject[]): JsonObject[] {
  const { kind, namespace, name } = sourceOf(value);
  const source = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind, metadata: { namespace, name } };
  const itsNamespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
  const built = new Set(objects.map((object) => formatKey(keyOfValue(object.value))));
  return [value, source, itsNamespace].filter((implied) => !built.has(formatKey(keyOfValue(implied))));
}

function notExpanded({ value }: BuiltObject): Unchecked[] {
  const key = keyOfValue(value);
  const reason = NOT_EXPANDED[`${apiGroupOf(value)}/${key.kind}`];
  return reason ? [{ ...key, reason }] : [];
}
