import { formatId, idOf, type ObjectId } from '../../model/object-id.js';
import { chartNamesOf, chartsBringing } from '../../rules/references/outside-flux.js';
import { listAt, valueAt } from '../../syntax/json.js';
import type { Part } from '../cluster/expander.js';
import type { Candidate, Question } from './question.js';

const DEFINITION = 'CustomResourceDefinition';

/** Who defines an API group's kinds, as far as a name tells. */
export function whoSeemsToDefine(group: string): Question {
  const charts = chartsBringing(group);
  const mayHoldIt = ({ outline }: Candidate): boolean =>
    outline.mayMakeKind(DEFINITION) && outline.text.includes(group);
  const namesItsChart = ({ outline }: Candidate): boolean =>
    outline.mayMakeKind('HelmRelease') && charts.some((chart) => outline.text.mayName(chart));
  return {
    key: `defines ${group}`,
    kustomization: (candidate) => mayHoldIt(candidate) || namesItsChart(candidate),
    release: ({ definition }) => chartNamesOf(definition).some((name) => charts.includes(name)),
  };
}

/** Where no name tells, any chart may. */
export const WHO_DEFINES_ANYTHING: Question = {
  key: 'defines anything',
  kustomization: ({ outline }) => outline.mayMakeKind('HelmRelease'),
  release: ({ outline }) => outline.mayMakeKind(DEFINITION),
};

/** The parts with these ids, and those that they wait for in turn by `wait` or `healthChecks`. Parents come first. */
export function awaitedAmong(parts: readonly Part[], ids: readonly ObjectId[]): Part[] {
  const keys = new Set(ids.map(formatId));
  const awaited = new Set<Part>();
  const waits = ({ definition: { value } }: Part): boolean =>
    valueAt(value, 'spec', 'wait') === true || listAt(value, 'spec', 'healthChecks').length > 0;
  for (const part of parts) {
    const { key, parent } = part;
    if (keys.has(key) || (parent && awaited.has(parent) && waits(parent))) awaited.add(part);
  }
  return [...awaited];
}

export function whoIs({ key }: Part): Question {
  const isIt = ({ definition }: Candidate): boolean => formatId(idOf(definition)) === key;
  return { key: `is ${key}`, kustomization: isIt, release: isIt };
}
