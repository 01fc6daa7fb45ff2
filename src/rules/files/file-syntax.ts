import { fileRule } from './file-rule.js';

export const fileSyntax = fileRule({
  id: 'file-syntax',
  summary: 'A Flux file that is not valid YAML or JSON',
  severity: 'deny',
  *inspect({ problem }) {
    if (problem) yield { field: [], offset: problem.offset, message: `the file does not parse: ${problem.message}` };
  },
});
