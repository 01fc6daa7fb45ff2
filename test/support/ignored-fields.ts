import { deployment } from './refusals.js';

// Changes to a Deployment whose Kustomization ignores some of its fields. Each row has the ignored path, the two
// versions of the Deployment's spec, and what kustomize-controller then does.

const OTHER = { minReadySeconds: 5 };
const withPod = (spec) => {
  const { template } = deployment().spec;
  return { template: { ...template, spec: { ...template.spec, ...spec } } };
};
const selecting = withPod({ nodeSelector: { disk: 'ssd' } });
const SELECTOR = '/spec/template/spec/nodeSelector';

export const IGNORED_FIELDS = [
  ['removed, beside another edit', '/spec/replicas', { replicas: 2 }, OTHER, 'fails'],
  ['removed, with no default', SELECTOR, selecting, OTHER, 'fails'],
  ['removed with its parent', `${SELECTOR}/disk`, selecting, OTHER, 'fails'],
  ['removed alone', '/spec/replicas', { replicas: 2 }, {}, 'fails later'],
  ['removed at its default', '/spec/replicas', { replicas: 1 }, OTHER, 'passes by chance'],
  ['edited', '/spec/replicas', { replicas: 2 }, { replicas: 3, ...OTHER }, 'passes'],
  ['added', SELECTOR, {}, { ...selecting, ...OTHER }, 'passes'],
  ['never in Git', '/spec/replicas', {}, OTHER, 'passes'],
].map(([name, path, before, after, outcome]) => ({ name, path, before, after, outcome }));
