import { createHash } from 'node:crypto';
import { printable } from '../../syntax/text.js';
import type { FileFinding } from '../report.js';
import { repositoryPath } from './repository-path.js';

export interface IdentifiedFinding extends FileFinding {
  /** The file's, from the top of the repository. */
  readonly path: string;
  /** No other finding of the report has it, and it outlasts edits elsewhere in the file. */
  readonly fingerprint: string;
}

/** A code host tells a new finding from an old one by comparing two reports, and drops those that look the same. */
export function identified(findings: readonly FileFinding[]): IdentifiedFinding[] {
  const counts = new Map<string, number>();
  return findings.map((finding) => {
    const { rule, kind, namespace, name, field, message } = finding;
    const path = repositoryPath(finding.file);
    const key = JSON.stringify([rule, path, kind, namespace, name, withoutPositions(field), withoutPositions(message)]);
    const earlier = counts.get(key) ?? 0;
    counts.set(key, earlier + 1);
    return { ...finding, path, fingerprint: createHash('sha256').update(`${key}${earlier}`).digest('hex') };
  });
}

/** Those in a list and in a file. What is masked goes too, since a hash would let a guess at it be tested. */
function withoutPositions(text: string): string {
  return printable(text).replace(/(?<=\[|:|\b(?:line|column) )\d+/g, '');
}
