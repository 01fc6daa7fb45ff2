import type { BuildRule } from '../../model/rule.js';
import { faultsOfLinks } from './broken-links.js';

export const valuesSourceMissing: BuildRule = {
  id: 'values-source-missing',
  summary: 'A valuesFrom entry names an object that nothing creates',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  supersedes: ['values-not-found'],
  check: (build) => faultsOfLinks(build, 'values', 'the release fails'),
};
