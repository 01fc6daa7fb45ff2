import { kindOf } from '../../flux/kinds.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { typeOf } from '../../model/applied.js';
import { type Build, type BuiltObject, holdsPlaceholder, type RepositoryFile } from '../../model/build.js';
import { formatId, idOf, storageKeyOf } from '../../model/object-id.js';
import type { Exemption, LevelQuery, Policy } from '../../model/policy.js';
import type { BuiltRelease } from '../../model/release.js';
import type { Extent, Rule } from '../../model/rule.js';
import { chartKubeVersion } from '../../rules/render/chart-kube-version.js';
import { apiVersionNotServed } from '../../rules/server/api-version-not-served.js';
import { crdRuleFailed } from '../../rules/server/crd-rule-failed.js';
import { fieldInvalid } from '../../rules/server/field-invalid.js';
import { fieldNotInSchema } from '../../rules/server/field-not-in-schema.js';
import { namespaceNotSpecified } from '../../rules/server/namespace-not-specified.js';
import { valueNotString } from '../../rules/server/value-not-string.js';
import { type JsonObject, stringAt, valueAt } from '../../syntax/json.js';

// Silence proves that a comment or an exemption is of no use only where nothing was left unknown.

const NEED_VERSION: readonly Rule[] = [apiVersionNotServed, chartKubeVersion];
const NEED_SCHEMA: readonly Rule[] = [
  apiVersionNotServed,
  crdRuleFailed,
  fieldInvalid,
  fieldNotInSchema,
  namespaceNotSpecified,
  valueNotString,
];
// A release or a Kustomization takes its values, variables or chart from one of these.
const IS_READ_BY_OTHERS = /^(?:ConfigMap|Secret|HelmChart|Bucket|\w+Repository)$/;

export interface Coverage {
  readonly build: Build;
  readonly policy: Policy;
  /** With a base, only a part may be built. */
  covers(extent: Extent): boolean;
}

/** Whether the rule has judged all that the file leads to in this cluster. */
export function hasJudged(rule: Rule, file: RepositoryFile, coverage: Coverage): boolean {
  const { build, policy } = coverage;
  if (rule.needs === 'file' && rule.isFoundByBuilding) return false;
  if (build.kustomizations.some(({ state, files }) => state !== 'built' && files.includes(file))) return false;
  const own = objectsFrom(file, build);
  const isOn = ({ value }: BuiltObject): boolean => policy.levelOf(rule, queryFor(value)) !== 'off';
  const isJudged = (object: BuiltObject): boolean =>
    isOn(object) &&
    !object.encrypted &&
    !holdsPlaceholder(object.value) &&
    !build.unaffected.has(storageKeyOf(object.value));
  if (rule.needs === 'file') return policy.levelOf(rule, queryFor({})) !== 'off' && own.every(isOn);
  if (own.length === 0) return false;
  if (rule.looksAt && !(coverage.covers(rule.looksAt) && build.complete)) return false;
  if (rule.looksAt === 'cluster' && !build.releases.every(({ state }) => state === 'rendered')) return false;
  if (rule.needs !== 'build' && rule.needs !== 'change') return own.every(isJudged);

  const all = withAllTheyMake(own, build);
  if (!all || (NEED_VERSION.includes(rule) && build.kubeVersion === undefined)) return false;
  if (NEED_SCHEMA.includes(rule) && all.some((object) => lacksSchema(object, build))) return false;
  // What the change leaves alone in a Kustomization further down was not judged, and may be what the comment is for.
  return all.every(isJudged);
}

/** Whether it applies to an object of the cluster, or may to one that is unknown. */
export function mayMatch({ matches, mayMatchIn }: Exemption, build: Build): boolean {
  if (!build.complete) return true;
  const rendered = build.releases.flatMap(({ objects }) => objects);
  const values = [...[...build.objects, ...rendered].map(({ value }) => value), ...build.outside];
  if (values.some((value) => matches(queryFor(value)) || holdsPlaceholder(idOf(value)))) return true;
  const unknown = build.releases.filter((release) => !isKnown(release)).map(({ definition }) => definition.value);
  return unknown.some((value) => mayMatchIn(stringAt(value, 'spec', 'targetNamespace') ?? namespaceOf(value)));
}

export function queryFor(object: JsonObject): LevelQuery {
  return { kind: kindOf(object), namespace: namespaceOf(object), name: nameOf(object), object };
}

/** Those that the file holds or patches. A kustomization.yaml, or a generator's file, may bear on any of its build. */
function objectsFrom(file: RepositoryFile, { kustomizations, releases }: Build): BuiltObject[] {
  const isFrom = ({ file: own, patches }: BuiltObject): boolean =>
    own === file || patches.some((patch) => patch.file === file);
  const readers = kustomizations.filter(({ files }) => files.includes(file));
  const applied = readers.flatMap(({ objects, folders }) => {
    const own = folders.some(({ config }) => config === file) ? [] : objects.filter(isFrom);
    return own.length > 0 ? own : objects;
  });
  const ofChart = releases.filter(({ chart }) => [...(chart?.files.values() ?? [])].includes(file));
  return [...applied, ...ofChart.map(({ definition }) => definition)];
}

/** Undefined where some of that is not known. */
function withAllTheyMake(own: readonly BuiltObject[], build: Build): BuiltObject[] | undefined {
  const keyOf = (value: JsonObject): string => formatId(idOf(value));
  const kustomizations = new Map(build.kustomizations.map((one) => [keyOf(one.value), one]));
  const releases = new Map(build.releases.map((one) => [keyOf(one.definition.value), one]));
  const all = new Set([...own, ...readersOf(own, build)]);
  // It also visits the objects that it adds.
  for (const { value } of all) {
    const [kustomization, release] = [kustomizations.get(keyOf(value)), releases.get(keyOf(value))];
    if (kindOf(value) === 'HelmRelease' && !(release && isKnown(release))) return undefined;
    if ((kustomization ?? kindOf(value) === 'Kustomization') && kustomization?.state !== 'built') return undefined;
    for (const made of (release ?? kustomization)?.objects ?? []) all.add(made);
  }
  return [...all];
}

/** The releases and Kustomizations that may take something from these objects. */
function readersOf(objects: readonly BuiltObject[], build: Build): BuiltObject[] {
  const read = objects.filter(({ value }) => IS_READ_BY_OTHERS.test(idOf(value).kind));
  const names = read.map(({ value }) => JSON.stringify(nameOf(value)));
  return build.objects.filter(({ value }) => {
    if (kindOf(value) !== 'HelmRelease' && kindOf(value) !== 'Kustomization') return false;
    const references = JSON.stringify(
      ['valuesFrom', 'chart', 'chartRef', 'postBuild'].map((key) => valueAt(value, 'spec', key)),
    );
    return names.some((name) => references.includes(name));
  });
}

function isKnown({ state, unchecked }: BuiltRelease): boolean {
  return state === 'rendered' && unchecked.length === 0;
}

/** Such a gap is named after the group. */
function lacksSchema({ value }: BuiltObject, { unchecked }: Build): boolean {
  const { group } = typeOf(value);
  return unchecked.some(({ cause, name }) => cause === 'schema' && group.endsWith(name));
}
