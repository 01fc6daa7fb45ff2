import type { BuildRule } from '../../model/rule.js';
import { faultsOfLinks } from './broken-links.js';

export const variableSourceMissing: BuildRule = {
  id: 'variable-source-missing',
  summary: 'A substituteFrom entry names an object that nothing creates in that namespace',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  check: (build) => faultsOfLinks(build, 'variables', 'the Kustomization fails'),
};
