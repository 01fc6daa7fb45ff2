import type { BuildRule } from '../../model/rule.js';
import { faultsOfLinks } from './broken-links.js';

export const dependencyMissing: BuildRule = {
  id: 'dependency-missing',
  summary: 'A dependsOn entry names an object that nothing creates',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  supersedes: ['depends-on-missing'],
  check: (build) => faultsOfLinks(build, 'dependency', 'this one waits for ever'),
};
