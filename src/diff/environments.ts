import { createHash } from 'node:crypto';
import { withoutSecretData } from '../builder/secrets/secret-data.js';
import { imagesIn, repositoryOfImage } from '../flux/container-images.js';
import type { Build, BuiltObject } from '../model/build.js';
import { MASKED } from '../model/masking.js';
import { idOf, type ObjectId } from '../model/object-id.js';
import { askedVersionOf, type BuiltRelease, layerOf } from '../model/release.js';
import { childrenOf, mergeMaps, nodesOf } from '../syntax/json-tree.js';
import { formatField, type Json, valueAt } from '../syntax/json.js';
import { jsonText } from '../syntax/large-integers.js';
import { append } from '../syntax/lists.js';

/** One fact about a release or a workload, in two clusters. A side is undefined where it has none. */
export interface Comparison {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** `chart`, `image REPOSITORY` or `values.KEY`. */
  readonly field: string;
  readonly left: Json | undefined;
  readonly right: Json | undefined;
  /** Also told of a Secret's value, though that is masked. */
  readonly differs: boolean;
}

interface Fact {
  readonly field: string;
  readonly value: Json;
  /** Of the value before it is masked. */
  readonly digest: string;
}

/** A release or a workload. */
export interface Deployed extends ObjectId {
  readonly facts: readonly Fact[];
}

/** Every chart version and image, and the values that differ. */
export function compareEnvironments(left: readonly Deployed[], right: readonly Deployed[]): Comparison[] {
  return paired(left, right).flatMap(([one, other]) => {
    const either = one ?? other;
    if (!either) return [];
    const { kind, namespace, name } = either;
    const sides = [one, other].map((side) => new Map(side?.facts.map((fact) => [fact.field, fact])));
    const rows = [...new Set(sides.flatMap((facts) => [...facts.keys()]))].map((field) => {
      const [own, its] = sides.map((facts) => facts.get(field));
      return {
        kind,
        namespace,
        name,
        field,
        left: own?.value,
        right: its?.value,
        differs: own?.digest !== its?.digest,
      };
    });
    // The values of a release that one side lacks are no comparison.
    return rows.filter(({ field, differs }) => !field.startsWith('values') || (differs && one && other));
  });
}

/** By namespace and name; failing that, by a name that each side has once, since environments often differ in namespaces. */
function paired(left: readonly Deployed[], right: readonly Deployed[]): [Deployed | undefined, Deployed | undefined][] {
  const groups = new Map<string, Deployed[]>();
  for (const subject of [...left, ...right]) append(groups, `${subject.kind} ${subject.name}`, subject);
  const isLeft = new Set(left);
  return [...groups]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .flatMap(([, group]) => {
      const ones = group.filter((subject) => isLeft.has(subject));
      const others = group.filter((subject) => !isLeft.has(subject));
      if (ones.length <= 1 && others.length <= 1) return [[ones[0], others[0]]];
      const namespaces = [...new Set(group.map(({ namespace }) => namespace))];
      const within = (some: Deployed[], namespace: string): Deployed | undefined =>
        some.find((subject) => subject.namespace === namespace);
      return namespaces.map((namespace): [Deployed | undefined, Deployed | undefined] => [
        within(ones, namespace),
        within(others, namespace),
      ]);
    });
}

export function deployedIn({ releases, objects }: Build, { values }: { values: boolean }): Deployed[] {
  const ofReleases = releases.map((release) => ({
    ...idOf(release.definition.value),
    facts: [
      factOf('chart', release.chart?.version ?? askedVersionOf(release)),
      ...imagesOf(release.objects),
      ...(values ? valuesOf(release) : []),
    ],
  }));
  const workloads = objects.filter(({ value }) => value.kind !== 'HelmRelease' && imagesIn(value).length > 0);
  return [...ofReleases, ...workloads.map((object) => ({ ...idOf(object.value), facts: imagesOf([object]) }))];
}

function factOf(field: string, value: Json): Fact {
  return { field, value, digest: createHash('sha256').update(jsonText(value)).digest('hex') };
}

function imagesOf(objects: readonly BuiltObject[]): Fact[] {
  const versions = new Map<string, string[]>();
  for (const image of new Set(objects.flatMap(({ value }) => imagesIn(value)))) {
    const repository = repositoryOfImage(image);
    append(versions, `image ${repository}`, image.slice(repository.length + 1) || 'latest');
  }
  return [...versions].map(([field, tags]) => factOf(field, tags.sort().join(', ')));
}

function valuesOf({ values }: BuiltRelease): Fact[] {
  const inFiles = values.layers.filter(({ origin }) => origin === 'valuesFiles').map((layer) => layer.values);
  const all = [...inFiles, values.composed].reduce(mergeMaps, {});
  const shown = withoutSecretData(all);
  const leaves = [...nodesOf(all)].filter(({ value }) => childrenOf(value).length === 0);
  return leaves.map(({ path, value }) => {
    const own = layerOf(values, path)?.isSecret ? undefined : valueAt(shown, ...path);
    return { ...factOf(formatField(['values', ...path]), value), value: own === undefined ? MASKED : own };
  });
}
