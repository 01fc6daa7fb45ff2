import { FLUX_SINCE } from '../../flux/versions/flux.js';
import type { Build, BuiltObject } from '../../model/build.js';
import type { VariableUse } from '../../model/substitution.js';
import { formatField } from '../../syntax/json.js';
import { nearest } from '../../syntax/nearest.js';
import { quote } from '../patches/wording.js';

/** What Flux does about an undefined variable that has no default. */
export function fateOfUndefined({ failsOnUndefined, fluxVersion }: Build): string {
  if (failsOnUndefined !== 'depends')
    return failsOnUndefined === 'yes' ? 'the Kustomization fails' : 'Flux leaves it empty';
  if (fluxVersion) return "the Kustomization fails, unless the unknown values of Flux's release switch that off";
  return `Flux ${FLUX_SINCE.failsOnUndefinedVariable} fails, and an older Flux leaves it empty`;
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
