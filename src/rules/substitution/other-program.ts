import type { BuiltObject } from '../../model/build.js';
import type { VariableUse } from '../../model/substitution.js';
import { stringsHolding } from '../../syntax/strings.js';
import { nearestVariable } from './uses.js';

// Shells, Grafana and regular expressions write their variables as Flux does.

const SHELL_VARIABLE = /^(?:HOME|PATH|PWD|HOSTNAME|RANDOM|IFS|LINENO|SECONDS|BASH_\w+)$/;
const GRAFANA_VARIABLE = /^(?:DS_|__)/;

/** The program that an unresolved `${...}` is written for, if there is a sign that it is not Flux. */
export function otherProgramOf(object: BuiltObject, use: VariableUse): string | undefined {
  const { name, text } = use;
  if (/^\d/.test(name)) return 'a script or regular expression';
  if (isDashboard(use) && (GRAFANA_VARIABLE.test(name) || text.includes(`"${name}"`))) return 'a dashboard';
  if (isScript(use) && (SHELL_VARIABLE.test(name) || assigns(use) || isInEnvironment(object, use))) return 'a script';

  // The place alone tells little: a script may well hold one of Flux's variables.
  if (use.state === 'unknown' || use.hasDefault || nearestVariable(object, name)) return undefined;
  if (isDashboard(use)) return 'a dashboard';
  return isScript(use) && /[a-z]/.test(name) ? 'a script' : undefined;
}

function isDashboard({ text }: VariableUse): boolean {
  return /"(?:panels|templating)"\s*:/.test(text);
}

function isScript(use: VariableUse): boolean {
  const { text, field } = use;
  if (text.startsWith('#!') || field.some((step) => /^(?:command|args|script)$|\.(?:ba)?sh$/.test(String(step)))) {
    return true;
  }
  return text.includes('\n') && assigns(use);
}

/** `NAME=${NAME}` does not count, since that is how a script takes a value from Flux. */
function assigns({ name, text }: VariableUse): boolean {
  // A name holds only letters, digits and `_`.
  const assignment = `(?:^|[\\s;(])${name}=(?!["']?\\$\\{${name}\\b)`;
  return new RegExp(`${assignment}|\\bfor ${name} in\\b|\\bread (?:-\\w+ )*${name}\\b`).test(text);
}

function isInEnvironment({ value, substitution }: BuiltObject, { name }: VariableUse): boolean {
  const comesFromFlux = substitution?.uses.some((use) => use.name === name && use.field.includes('env'));
  if (comesFromFlux) return false;
  return [...stringsHolding(name, value)].some(({ field, text }) => text === name && field.includes('env'));
}
