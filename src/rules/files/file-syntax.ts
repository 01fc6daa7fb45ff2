import type { FileRule } from '../../model/rule.js';

export const fileSyntax: FileRule = {
  id: 'file-syntax',
  summary: 'A Flux file or a kustomization that is not valid YAML or JSON',
  severity: 'deny',
  needs: 'file',
  isFoundByBuilding: true,
  *check({ problem }) {
    if (!problem) return;
    const { offset, message, doubtful } = problem;
    const outcome = doubtful ? 'is not checked, though kustomize may read it' : 'does not parse';
    yield { field: [], offset, message: `the file ${outcome}: ${message}`, doubtful };
  },
};
