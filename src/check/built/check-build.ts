import { existsIn } from '../../builder/entries.js';
import type { Base } from '../../builder/repository.js';
import type { Workspace } from '../../builder/workspace.js';
import { planChange } from '../../engine/change/plan-change.js';
import { allObjectsOf, type Build } from '../../model/build.js';
import type { ClusterChange } from '../../model/change.js';
import type { Policy } from '../../model/policy.js';
import type { FileFinding, Report } from '../report.js';
import { filesOf, type PlacedFinding, reviewCluster } from './review-cluster.js';

export interface CheckBuildOptions {
  readonly base?: string;
  readonly isExcluded: (file: string) => boolean;
  /** The faults that the base has too are left out, and not only turned into warnings. */
  readonly onlyNew?: boolean;
  readonly onChange?: (change: ClusterChange) => void;
}

/** Builds each entry, and reviews the result. */
export async function checkBuild(workspace: Workspace, policy: Policy, options: CheckBuildOptions): Promise<Report> {
  const base = options.base === undefined ? undefined : await workspace.baseAt(options.base);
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
    const change = base && (await changeTo(build, base, workspace, policy));
    if (change) options.onChange?.(change);
    const { findings, failures } = await reviewCluster(build, policy, change);
    const mayBeOld = findings.some(({ severity }) => severity === 'deny' || options.onlyNew);
    const old = change && mayBeOld ? (await reviewCluster(change.before, policy)).findings : [];

    for (const finding of againstBase(findings, old, options)) {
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
    summary.kustomizations += build.kustomizations.filter(({ state }) => state === 'built').length;
    summary.releases += build.releases.filter(({ state }) => state === 'rendered').length;
  }

  const findings = [...shared.values()].sort(byPlace);
  for (const file of files) if (options.isExcluded(file)) report.skipped.push({ file, reason: 'excluded' });
  summary.files = files.size;
  summary.denied = findings.filter(({ severity }) => severity === 'deny').length;
  summary.warnings = findings.length - summary.denied;
  return { ...report, findings };
}

async function changeTo(build: Build, base: Base, workspace: Workspace, policy: Policy): Promise<ClusterChange> {
  // A new cluster had nothing.
  const empty = { ...build, kustomizations: [], objects: [], releases: [], unchecked: [] };
  const before = existsIn(base.files, build.cluster) ? await workspace.build(build.cluster, base.files) : empty;
  return planChange(before, build, { policy, isNewCommit: base.isBehind });
}

/** As at admission: each fault of the base excuses one, so a second copy is new. */
function againstBase(
  findings: readonly PlacedFinding[],
  old: readonly PlacedFinding[],
  { onlyNew }: CheckBuildOptions,
): FileFinding[] {
  const remaining = new Map<string, number>();
  for (const { identity } of old) remaining.set(identity, (remaining.get(identity) ?? 0) + 1);
  return findings.flatMap(({ identity, ...finding }): FileFinding | [] => {
    const count = remaining.get(identity) ?? 0;
    remaining.set(identity, count - 1);
    if (count <= 0) return finding;
    return onlyNew ? [] : { ...finding, severity: 'warn' };
  });
}

function byPlace(one: FileFinding, other: FileFinding): number {
  if (one.file !== other.file) return one.file < other.file ? -1 : 1;
  return one.line - other.line || one.column - other.column;
}
