import type { Manifest, SourceFile } from '../../check/source-file.js';
import type { Tree } from '../../check/tree.js';
import type { Fault } from '../../review/finding.js';
import type { Rule } from '../../review/rule.js';

export interface FileFault extends Fault {
  /** What `field` belongs to; absent for a fault of the whole file. */
  readonly manifest?: Manifest;
  /** In the file's text, for a fault that is not where its field is, such as a comment. */
  readonly offset?: number;
}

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
