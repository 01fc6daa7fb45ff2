import { MASKED, masked, maskText, maskWithin, secretsAround, withEncodings } from '../builder/mask.js';
import { imagesIn, repositoryOfImage } from '../flux/container-images.js';
import type { Build, BuiltObject } from '../model/build.js';
import { idOf } from '../model/object-id.js';
import { askedVersionOf, type BuiltRelease, layerOf } from '../model/release.js';
import { childrenOf, mergeMaps, nodesOf } from '../syntax/json-tree.js';
import { formatField, type Json } from '../syntax/json.js';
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
  readonly shown: Json;
  readonly real: string;
}

interface Subject {
  readonly key: ReturnType<typeof idOf>;
  readonly facts: ReadonlyMap<string, Fact>;
}

/** Every chart version and image, and with `values` the values that differ. */
export function compareEnvironments(left: Build, right: Build, { values }: { values: boolean }): Comparison[] {
  const [ofLeft = [], ofRight = []] = [left, right].map((build) => subjectsOf(build, values));
  return paired(ofLeft, ofRight).flatMap(([one, other]) => {
    const fields = new Set([...(one?.facts.keys() ?? []), ...(other?.facts.keys() ?? [])]);
    const rows = [...fields].map((field) => {
      const [own, its] = [one, other].map((side) => side?.facts.get(field));
      return {
        ...(one ?? (other as Subject)).key,
        field,
        left: own?.shown,
        right: its?.shown,
        differs: own?.real !== its?.real,
      };
    });
    // The values of a release that one side lacks are no comparison.
    return rows.filter(({ field, differs }) => !field.startsWith('values') || (differs && one && other));
  });
}

/** By namespace and name; failing that, by a name that each side has once, since environments often differ in namespaces. */
function paired(left: readonly Subject[], right: readonly Subject[]): [Subject | undefined, Subject | undefined][] {
  const groups = new Map<string, Subject[]>();
  for (const subject of [...left, ...right]) append(groups, `${subject.key.kind} ${subject.key.name}`, subject);
  const isLeft = new Set(left);
  return [...groups]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .flatMap(([, group]) => {
      const ones = group.filter((subject) => isLeft.has(subject));
      const others = group.filter((subject) => !isLeft.has(subject));
      if (ones.length <= 1 && others.length <= 1) return [[ones[0], others[0]]];
      const namespaces = [...new Set(group.map(({ key }) => key.namespace))];
      const within = (some: Subject[], namespace: string): Subject | undefined =>
        some.find(({ key }) => key.namespace === namespace);
      return namespaces.map((namespace): [Subject | undefined, Subject | undefined] => [
        within(ones, namespace),
        within(others, namespace),
      ]);
    });
}

function subjectsOf({ releases, objects }: Build, withValues: boolean): Subject[] {
  const ofReleases = releases.map((release) => ({
    key: idOf(masked(release.definition)),
    facts: new Map([
      ['chart', plain(versionOf(release))],
      ...imagesOf(release.objects),
      ...(withValues ? valuesOf(release) : []),
    ]),
  }));
  const workloads = objects.filter(({ value }) => value.kind !== 'HelmRelease' && imagesIn(value).length > 0);
  return [
    ...ofReleases,
    ...workloads.map((object) => ({ key: idOf(masked(object)), facts: new Map(imagesOf([object])) })),
  ];
}

function plain(text: string): Fact {
  return { shown: text, real: text };
}

function versionOf(release: BuiltRelease): string {
  return release.chart?.version ?? maskText(askedVersionOf(release), secretsAround(release.definition));
}

function imagesOf(objects: readonly BuiltObject[]): [string, Fact][] {
  const versions = new Map<string, string[]>();
  for (const image of new Set(objects.flatMap((object) => imagesIn(masked(object))))) {
    const repository = repositoryOfImage(image);
    append(versions, `image ${repository}`, image.slice(repository.length + 1) || 'latest');
  }
  return [...versions].map(([field, tags]) => [field, plain(tags.sort().join(', '))]);
}

function valuesOf({ definition, values }: BuiltRelease): [string, Fact][] {
  const secrets = withEncodings([...secretsAround(definition), ...values.secrets]);
  const inFiles = values.layers.filter(({ origin }) => origin === 'valuesFiles').map((layer) => layer.values);
  const leaves = [...nodesOf([...inFiles, values.composed].reduce(mergeMaps, {}))].filter(
    ({ value }) => childrenOf(value).length === 0,
  );
  return leaves.map(({ path, value }) => {
    const shown = layerOf(values, path)?.isSecret ? MASKED : (maskWithin(value, secrets) ?? null);
    return [maskText(formatField(['values', ...path]), secrets), { shown, real: JSON.stringify(value) }];
  });
}
