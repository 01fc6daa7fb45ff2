import { fileRule } from './file-rule.js';

export const fileSyntax = fileRule({
  id: 'file-syntax',
  summary: 'A Flux file or a kustomization that is not valid YAML or JSON',
  severity: 'deny',
  *inspect({ problem }) {
    if (!problem) return;
    const { offset, message, doubtful } = problem;
    const outcome = doubtful ? 'is not checked, though kustomize may read it' : 'does not parse';
    yield { field: [], offset, message: `the file ${outcome}: ${message}`, doubtful };
  },
});
