import type { BuildRule } from '../../model/rule.js';
import { faultsOfLinks } from './broken-links.js';

export const sourceMissing: BuildRule = {
  id: 'source-missing',
  summary: 'A sourceRef, chartRef or include names a source that nothing creates',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  supersedes: ['include-missing'],
  check: (build) => faultsOfLinks(build, 'source', 'this object never gets its artifact'),
};
