import type { FileFault, SourceFile, Tree } from '../../model/file.js';
import type { Rule } from '../../model/rule.js';

/** A rule about a file's text, whatever kinds it holds. Only `check` runs it. */
export interface FileRule extends Rule {
  inspect(file: SourceFile, tree: Tree): Iterable<FileFault>;
}

export function fileRule(rule: Pick<FileRule, 'id' | 'summary' | 'severity' | 'inspect'>): FileRule {
  return { ...rule, kinds: [], needs: 'manifest', check: () => [] };
}

export function isFileRule(rule: Rule): rule is FileRule {
  return 'inspect' in rule;
}
