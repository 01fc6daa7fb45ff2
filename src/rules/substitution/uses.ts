import { nameOf } from '../../flux/metadata.js';
import type { Answer } from '../../flux/versions/answer.js';
import { FLUX_SINCE, fluxDoes } from '../../flux/versions/flux.js';
import type { Build, BuiltObject } from '../../model/build.js';
import type { VariableUse } from '../../model/substitution.js';
import { formatField } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { nearest } from '../../syntax/nearest.js';
import { quote } from '../patches/wording.js';

const FEATURE_GATE = /StrictPostBuildSubstitutions=(true|false)/;

/** Whether this cluster's Flux fails on an undefined variable. */
export const failsOnUndefined = oncePer((build: Build): Answer => {
  for (const { value } of build.objects) {
    const installsFlux = value.kind === 'FluxInstance' || /^kustomize-controller$|flux/.test(nameOf(value));
    const gate = installsFlux ? FEATURE_GATE.exec(JSON.stringify(value.spec) ?? '')?.[1] : undefined;
    if (gate) return gate === 'true' ? 'yes' : 'no';
  }
  return fluxDoes('failsOnUndefinedVariable', build.fluxVersion);
});

/** What Flux does about an undefined variable that has no default. */
export function fateOfUndefined(build: Build): string {
  const fails = failsOnUndefined(build);
  if (fails === 'depends')
    return `Flux ${FLUX_SINCE.failsOnUndefinedVariable} fails, and an older Flux leaves it empty`;
  return fails === 'yes' ? 'the Kustomization fails' : 'Flux leaves it empty';
}

/** The uses of variables that nothing is known to define: one for each name in a field. */
export function unresolvedUses({ substitution }: BuiltObject): VariableUse[] {
  const uses = new Map<string, VariableUse>();
  for (const use of substitution?.uses ?? []) {
    const key = `${formatField(use.field)} ${use.name}`;
    const earlier = uses.get(key);
    if (use.state !== 'defined' && (!earlier || (earlier.hasDefault && !use.hasDefault))) uses.set(key, use);
  }
  return [...uses.values()];
}

export function nearestVariable({ substitution }: BuiltObject, name: string): string | undefined {
  // One slip turns any name of a letter or two into another.
  if (name.length < 3) return undefined;
  return nearest(name, substitution?.variables.map((variable) => variable.name) ?? []);
}

/** An expression, for a message. In a Secret it may be a piece of a password. */
export function shown({ value }: BuiltObject, written: string): string {
  return value.kind === 'Secret' ? '"${...}"' : quote(written);
}
