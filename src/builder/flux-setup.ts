import { type FeatureGates, featureGatesIn } from '../flux/feature-gates.js';
import { kindOf } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import type { Answer } from '../flux/versions/answer.js';
import { fluxDoes } from '../flux/versions/flux.js';
import { asRelease } from '../flux/views/helm-release.js';
import { holdsPlaceholder } from '../model/build.js';
import type { ObjectId } from '../model/object-id.js';
import { type JsonObject, stringAt } from '../syntax/json.js';

type Find = (id: ObjectId) => JsonObject | undefined;

const CHART_OF_FLUX = /flux-instance|flux2(?!-)/;

/** Whether it may give Flux's controllers their flags. */
export function mayInstallFlux(value: JsonObject): boolean {
  if (value.kind === 'FluxInstance') return true;
  return value.kind !== 'CustomResourceDefinition' && /(?:kustomize|helm)-controller|flux/.test(namesOf(value));
}

/** What the cluster's objects tell of the flags that Flux runs with. */
export interface FluxSetup {
  /** The specs of what installs its Deployments, and the values of such releases. */
  readonly texts: readonly string[];
  readonly gates: FeatureGates;
  /** By its feature gate, or else by its version. */
  readonly failsOnUndefined: Answer;
}

export function fluxSetupOf(installers: readonly JsonObject[], find: Find, fluxVersion: string | undefined): FluxSetup {
  const textsOf = (installer: JsonObject): string[] =>
    [JSON.stringify(installer.spec), ...valuesTextsOf(installer, find)].filter((text) => text !== undefined);
  // A Deployment's flags are for that controller alone.
  const texts = installers.filter(({ kind }) => kind !== 'Deployment').flatMap(textsOf);
  const gates = featureGatesIn(installers.flatMap(textsOf));
  const isStrict = gates.StrictPostBuildSubstitutions;
  if (isStrict !== undefined) return { texts, gates, failsOnUndefined: isStrict ? 'yes' : 'no' };

  const byDefault = fluxDoes('failsOnUndefinedVariable', fluxVersion);
  const releases = installers.filter((installer) => CHART_OF_FLUX.test(namesOf(installer)));
  const mayBeHidden = releases.some((release) => valuesTextsOf(release, find).includes(undefined));
  return { texts, gates, failsOnUndefined: byDefault === 'yes' && mayBeHidden ? 'depends' : byDefault };
}

function namesOf(value: JsonObject): string {
  if (kindOf(value) !== 'HelmRelease') return nameOf(value);
  const { chart, chartRef } = asRelease(value).spec;
  return [nameOf(value), chart.spec.chart, chartRef.name].join(' ');
}

/** The text of each `valuesFrom` entry, the winning one first. Undefined for values that cannot be read. */
function valuesTextsOf(release: JsonObject, find: Find): (string | undefined)[] {
  const entries = asRelease(release).spec.valuesFrom.toReversed();
  return entries.map(({ kind = '', name = '', valuesKey, targetPath }) => {
    const text = textIn(find({ kind, name, namespace: namespaceOf(release) }), valuesKey || 'values.yaml');
    return targetPath ? (text ?? '') : text;
  });
}

function textIn(holder: JsonObject | undefined, key: string): string | undefined {
  const plain = stringAt(holder, holder?.kind === 'Secret' ? 'stringData' : 'data', key);
  const text = plain ?? stringAt(holder, 'data', key);
  if (text === undefined) return undefined;
  if (holdsPlaceholder(text) && featureGatesIn([text]).StrictPostBuildSubstitutions === undefined) return undefined;
  return plain ?? Buffer.from(text, 'base64').toString();
}
