import { isDeepStrictEqual } from 'node:util';
import { FEATURE_GATES } from '../../flux/feature-gates.js';
import { kindOf } from '../../flux/kinds.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { type ObjectType, typeOf } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { isCustomGroup } from '../../rules/patches/built-in-kinds.js';
import { declaredBy } from '../../rules/references/declared.js';
import { valueAt } from '../../syntax/json.js';
import { isDefinition } from '../api/definitions.js';
import { isNeeded } from '../cluster/known.js';
import type { Difference } from './differences.js';
import { type Question, whoMakes, whoNames, whoUsesVariable, wordFor } from './question.js';

// What the rules and the plan want to know of the rest of the cluster when one object changes.

/** The words of the objects that tell how the cluster's Flux behaves. */
export const ABOUT_FLUX = new RegExp(
  ['FluxInstance', 'flux-instance', `part-of["']?: *["']?flux\\b`, 'kustomize-mutating', ...FEATURE_GATES].join('|'),
);
const VARIABLE = /\$\{(\w+)/g;

/** Any chart may use a kind or ask for it, and every rule goes by Flux's version. */
export function reachesEverything({ before, after }: Difference): boolean {
  const values = [before?.value, after?.value].filter((value) => value !== undefined);
  if (values.some(isDefinition)) return !isDeepStrictEqual(before?.value.spec, after?.value.spec);
  return ABOUT_FLUX.test(JSON.stringify(values));
}

export function questionsOn(difference: Difference): Question[] {
  const { object } = difference;
  return [whoMakes(idOf(object.value)), ...onUsers(difference), ...onRivals(difference), ...onVariables(difference)];
}

/** Who uses a name that comes or goes, or the content of an object that a build reads. */
function onUsers({ before, after, object: { value } }: Difference): Question[] {
  const [old = [], fresh = []] = [before, after].map((side) => side && declaredBy(side.value));
  const [oldIds, freshIds] = [old, fresh].map((ids) => new Set(ids.map(formatId)));
  const gone = old.filter((id) => !freshIds?.has(formatId(id)));
  // Of a Kustomization or a release, others use only the name.
  const isRead = isNeeded(value) && kindOf(value) !== 'Kustomization' && kindOf(value) !== 'HelmRelease';
  const read = isRead ? fresh : [];
  // A new dependency may close a cycle.
  const come = isNeeded(value) ? fresh.filter((id) => !oldIds?.has(formatId(id))) : [];
  return [...gone, ...read, ...come].map(wordFor).map(whoNames);
}

/** Another HelmRelease may have the same Helm release, also by its default name of namespace and name. */
function onRivals({ before, after }: Difference): Question[] {
  if (!after || kindOf(after.value) !== 'HelmRelease') return [];
  const claimOf = ({ value }: BuiltObject): unknown => [
    releaseTargetOf(value),
    valueAt(value, 'spec', 'chart', 'spec', 'chart'),
  ];
  if (before && isDeepStrictEqual(claimOf(before), claimOf(after))) return [];
  const words = releaseTargetOf(after.value).name.split('-');
  return words.map((_, start) => whoMakes({ kind: 'HelmRelease', namespace: '', name: words.slice(start).join('-') }));
}

/** Shared values may be overridden. A release that is left alone with them is judged anew. */
export function questionsOnLastTaker({ before, after }: Difference, built: readonly BuiltObject[]): Question[] {
  if (!before || kindOf(before.value) !== 'HelmRelease') return [];
  const namesIn = (object: BuiltObject | undefined): string[] =>
    asRelease(object?.value).spec.valuesFrom.map(({ name = '' }) => name);
  const dropped = namesIn(before).filter((name) => !namesIn(after).includes(name));
  const applierOf = ({ applier }: BuiltObject): string => formatId(idOf(applier.value));
  return dropped.flatMap((name) => {
    const [last, another] = built.filter((one) => namesIn(one).includes(name) && applierOf(one) === applierOf(before));
    if (!last || another) return [];
    const id = formatId(idOf(last.value));
    return { key: `is ${id}`, release: ({ definition }) => formatId(idOf(definition)) === id };
  });
}

/** A variable that one Kustomization substitutes and another leaves as it is. */
function onVariables({ before, after }: Difference): Question[] {
  if (!after || after.rendering) return [];
  const definedIn = (object: BuiltObject | undefined): string[] =>
    (object?.substitution?.uses ?? []).filter(({ state }) => state === 'defined').map(({ name }) => name);
  const defined = definedIn(after).filter((name) => !definedIn(before).includes(name));
  const left = after.substitution ? [] : [...JSON.stringify(after.value).matchAll(VARIABLE)];
  return [
    ...defined.map((name) => whoUsesVariable(name, { isDefinedHere: true })),
    ...left.map(([, name = '']) => whoUsesVariable(name, { isDefinedHere: false })),
  ];
}

/** The type of a custom resource that is to be held against its schema. A chart's new version alone changes labels. */
export function typeToDefine({ before, after, object }: Difference): ObjectType | undefined {
  const type = typeOf(object.value);
  if (!isCustomGroup(type.group)) return undefined;
  const withoutLabels = ({ value }: BuiltObject): unknown => ({ ...value, metadata: idOf(value) });
  const isRelabelled = before && after?.rendering && isDeepStrictEqual(withoutLabels(before), withoutLabels(after));
  return isRelabelled ? undefined : type;
}
