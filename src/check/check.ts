import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { KUSTOMIZATION_FILES } from '../flux/kustomize-config.js';
import type { SourceFile } from '../model/file.js';
import type { Policy } from '../model/policy.js';
import { checkFile } from './check-file.js';
import { withComments } from './ignores/in-file.js';
import { type Input, readInput } from './inputs.js';
import { byPlace, type Report } from './report.js';
import { readSourceFile } from './source-file.js';
import { buildTree } from './tree.js';

export interface CheckOptions {
  readonly showStamps?: boolean;
  readonly isExcluded?: (path: string) => boolean;
  /** For a caller that applies the ignore comments itself. */
  readonly keepsIgnored?: boolean;
}

export async function check(
  inputs: AsyncIterable<Input> | Iterable<Input>,
  policy: Policy,
  { showStamps, isExcluded, keepsIgnored }: CheckOptions = {},
): Promise<Report> {
  const files: SourceFile[] = [];
  for await (const input of inputs) files.push(readSourceFile(input));
  const tree = buildTree([...files, ...kustomizationsBeside(files)]);

  const report: Report = {
    findings: [],
    ignored: [],
    stamps: showStamps ? [] : undefined,
    skipped: [],
    failures: [],
    summary: {
      files: 0,
      objects: 0,
      denied: 0,
      warnings: 0,
      ignored: 0,
      skipped: { notFlux: 0, template: 0, encrypted: 0 },
    },
  };
  const { summary } = report;
  for (const file of files) {
    const reason = file.skipped ?? (isExcluded?.(file.path) ? 'excluded' : undefined);
    if (file.skipped) summary.skipped[file.skipped]++;
    if (reason && reason !== 'notFlux') report.skipped.push({ file: file.path, reason });
    if (reason) continue;
    const found = await checkFile(file, tree, policy, report);
    const failed = report.failures.filter((failure) => failure.file === file.path).map(({ rule }) => rule);
    const { findings, ignored } = keepsIgnored
      ? { findings: found, ignored: [] }
      : withComments(found, file, { tree, policy, failed });
    for (const finding of findings.sort(byPlace)) report.findings.push(finding);
    for (const finding of ignored.sort(byPlace)) report.ignored.push(finding);
  }
  summary.ignored = report.ignored.length;
  summary.denied = report.findings.filter(({ severity }) => severity === 'deny').length;
  summary.warnings = report.findings.length - summary.denied;
  return report;
}

// A commit hook names only the changed files, and these tell which of them are patches.
function kustomizationsBeside(files: readonly SourceFile[]): SourceFile[] {
  const given = new Set(files.map(({ path }) => resolve(path)));
  const folders = new Set(files.filter(({ skipped }) => !skipped).map(({ path }) => dirname(resolve(path))));
  return [...folders]
    .flatMap((folder) => KUSTOMIZATION_FILES.map((name) => join(folder, name)))
    .filter((path) => !given.has(path) && statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => readSourceFile(readInput(path)));
}
