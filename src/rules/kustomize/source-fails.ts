import { problemRule } from './problem-rule.js';

export const sourceFails = problemRule({
  id: 'source-fails',
  summary: 'A source or an ArtifactGenerator names a path of which Flux can make no artifact',
  severity: 'deny',
});
