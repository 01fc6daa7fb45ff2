import type { BuildRule } from '../../model/rule.js';
import { faultsOfLinks } from './broken-links.js';

export const namespaceMissing: BuildRule = {
  id: 'namespace-missing',
  summary: 'Objects go to a namespace that nothing creates',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  check: (build) => faultsOfLinks(build, 'namespace', 'nothing can be applied there'),
};
