import { type JsonObject, valueAt } from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import { type Outline, OutlineText } from '../cluster/outline.js';
import type { Inputs } from './inputs.js';

const LOOKUP = /<< *inputs((?:\.\w+)+)(?: *\| *(?:quote|int))* *>>/g;

/** Where the templates only fill in inputs, their text with those filled in has every name. Otherwise it takes a run. */
export function outlineOf(set: JsonObject, { sets }: Inputs): Outline {
  const spec = jsonText(set.spec ?? null);
  const filled = (inputs: JsonObject): string =>
    spec.replace(LOOKUP, (action, path: string) => {
      const value = valueAt(inputs, ...path.split('.').slice(1));
      return typeof value === 'string' || Number.isInteger(value) ? `${value as string}` : action;
    });
  const text = new OutlineText(() => sets.map(filled));
  return {
    files: new Set(),
    isOpaque: text.includes('<<') || text.includes('/copyFrom'),
    text,
    mayMakeKind: (kind) => text.mayName(kind),
    mayMake: ({ kind, name }) => text.mayName(kind) && text.mayName(name),
    mayLeadOn: text.mayName('Kustomization') || text.mayName('ResourceSet') || text.includes('flux2'),
  };
}
