import { existsIn } from '../../build/entries.js';
import type { Workspace } from '../../build/workspace.js';
import { allObjectsOf } from '../../model/build.js';
import type { Policy } from '../../model/policy.js';
import type { FileFinding, Report } from '../report.js';
import { filesOf, type PlacedFinding, reviewCluster } from './review-cluster.js';

export interface CheckBuildOptions {
  readonly base?: string;
  readonly isExcluded: (file: string) => boolean;
}

/** Builds each entry, and reviews the result. */
export async function checkBuild(workspace: Workspace, policy: Policy, options: CheckBuildOptions): Promise<Report> {
  const baseFiles = options.base === undefined ? undefined : await workspace.filesAt(options.base);
  const shared = new Map<string, FileFinding & { clusters: string[] }>();
  const files = new Set<string>();
  const skipped = { notFlux: 0, template: 0, encrypted: 0 };
  const summary = { files: 0, objects: 0, denied: 0, warnings: 0, skipped, kustomizations: 0, releases: 0 };
  const report: Report & Required<Pick<Report, 'unchecked'>> = {
    findings: [],
    skipped: [],
    unchecked: [],
    failures: [],
    summary,
  };

  // A cluster at a time, so that only one is in memory.
  for (const cluster of workspace.entries) {
    const build = await workspace.build(cluster);
    const { findings, failures } = await reviewCluster(build, policy);
    const mayBeOld = baseFiles && existsIn(baseFiles, cluster) && findings.some(({ severity }) => severity === 'deny');
    const old = mayBeOld ? (await reviewCluster(await workspace.build(cluster, baseFiles), policy)).findings : [];

    for (const finding of onlyNewDenials(findings, old)) {
      const { rule, severity, file, line, column, message } = finding;
      if (options.isExcluded(file)) continue;
      const key = JSON.stringify([rule, severity, file, line, column, message]);
      const first = shared.get(key) ?? { ...finding, cluster, clusters: [] };
      if (!first.clusters.includes(cluster)) first.clusters.push(cluster);
      shared.set(key, first);
    }
    report.failures.push(...failures);
    for (const entry of build.unchecked) report.unchecked.push({ cluster, ...entry });
    for (const { path } of filesOf(build)) files.add(path);
    summary.objects += allObjectsOf(build).length;
    summary.releases += build.releases.filter(({ state }) => state === 'rendered').length;
    summary.kustomizations += build.kustomizations.filter(({ state }) => state === 'built').length;
  }

  const findings = [...shared.values()].sort(byPlace);
  for (const file of files) if (options.isExcluded(file)) report.skipped.push({ file, reason: 'excluded' });
  summary.files = files.size;
  summary.denied = findings.filter(({ severity }) => severity === 'deny').length;
  summary.warnings = findings.length - summary.denied;
  return { ...report, findings };
}

/** As at admission: each fault of the base excuses one, so a second copy is new. */
function onlyNewDenials(findings: readonly PlacedFinding[], old: readonly PlacedFinding[]): FileFinding[] {
  const remaining = new Map<string, number>();
  for (const { identity } of old) remaining.set(identity, (remaining.get(identity) ?? 0) + 1);
  return findings.map(({ identity, ...finding }) => {
    const count = remaining.get(identity) ?? 0;
    remaining.set(identity, count - 1);
    return count > 0 ? { ...finding, severity: 'warn' } : finding;
  });
}

function byPlace(one: FileFinding, other: FileFinding): number {
  if (one.file !== other.file) return one.file < other.file ? -1 : 1;
  return one.line - other.line || one.column - other.column;
}
