import type { BuildRule } from '../../model/rule.js';
import { faultsOfLinks } from './broken-links.js';

export const healthCheckMissing: BuildRule = {
  id: 'health-check-missing',
  summary: 'A health check names an object that nothing creates',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  check: (build) => faultsOfLinks(build, 'health', 'the Kustomization never becomes ready'),
};
