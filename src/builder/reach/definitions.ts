import { nameOf } from '../../flux/metadata.js';
import { chartNamesOf, chartsBringing } from '../../rules/references/outside-flux.js';
import type { Candidate, Question } from './question.js';

export const DEFINITION = 'CustomResourceDefinition';
const LEADS_TO_CHART = ['HelmRelease', 'HelmChart', 'HelmRepository', 'OCIRepository', 'GitRepository', 'Bucket'];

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

/** The next guess: `envoy-gateway` for `gateway.networking.k8s.io`, and `external-dns` for `externaldns.k8s.io`. */
export function whoIsNamedLike(group: string): Question {
  const labels = group.split('.').slice(0, -1);
  const isLike = (name: string): boolean =>
    [name.replaceAll('-', ''), ...name.split('-')].some((word) => labels.includes(word));
  return {
    key: `is named like ${group}`,
    kustomization: ({ definition, outline }) => isLike(nameOf(definition)) && outline.mayMakeKind('HelmRelease'),
    release: ({ definition }) => chartNamesOf(definition).some(isLike),
  };
}

/** Where no name tells, any chart may. So each is searched, which costs far less than a render. */
export function whoMayDefine(group: string): Question {
  const mayLead = ({ outline }: Candidate): boolean =>
    LEADS_TO_CHART.some((kind) => outline.mayMakeKind(kind)) ||
    (outline.text.includes(DEFINITION) && outline.text.includes(group));
  return {
    key: `may define ${group}`,
    kustomization: mayLead,
    release: ({ outline }) => outline.mayMakeKind(DEFINITION) && outline.text.includes(DEFINITION),
    group,
  };
}
