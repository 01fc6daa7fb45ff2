import { WITHHELD } from '../../builder/stop.js';
import { isResourceSet } from '../../flux/resource-set.js';
import { allObjectsOf } from '../../model/build.js';
import { describeDoubt } from '../../model/doubt.js';
import { isDenial } from '../../model/finding.js';
import type { Policy } from '../../model/policy.js';
import { someOf } from '../../syntax/lists.js';
import { byPlace, type ClusterGap, type FileFinding, type Report } from '../report.js';
import type { Case } from './comparison.js';
import { filesOf, type PlacedFinding, type Reviewed } from './review-case.js';

/** Gathers the clusters of a run into one report. A finding that several share is in it once. */
export class ReportMaker {
  private readonly findings = new Map<string, FileFinding & { clusters: string[] }>();
  /** By a finding's key: the other objects that have its cause. */
  private readonly others = new Map<string, Set<string>>();
  private readonly unchecked: NonNullable<Report['unchecked']> = [];
  private readonly failures: Report['failures'] = [];
  private readonly files = new Set<string>();
  /** With a base, only those that the change writes. */
  private readonly excluded = new Set<string>();
  private readonly counts = { objects: 0, kustomizations: 0, releases: 0 };

  constructor(
    private readonly policy: Policy,
    private readonly isExcluded: (file: string) => boolean = () => false,
  ) {}

  add({ build, change }: Case, unchecked: readonly ClusterGap[], reviews: readonly Reviewed[]): void {
    const { cluster } = build;
    for (const { origin, ...finding } of reviews.flatMap(({ findings }) => findings)) {
      if (!this.isExcluded(finding.file)) this.addFinding(this.worded(finding), cluster, origin);
    }
    for (const failure of reviews.flatMap(({ failures }) => failures)) this.failures.push(failure);
    for (const entry of unchecked) this.unchecked.push({ cluster, ...entry });
    const written = change?.files && new Set(change.files.written);
    for (const file of filesOf(build)) {
      this.files.add(file.path);
      if (this.isExcluded(file.path) && (written?.has(file) ?? true)) this.excluded.add(file.path);
    }
    this.counts.objects += allObjectsOf(build).length;
    this.counts.kustomizations += build.kustomizations.filter(
      ({ state, value }) => state === 'built' && !isResourceSet(value),
    ).length;
    this.counts.releases += build.releases.filter(({ state }) => state === 'rendered').length;
  }

  finish(): Report {
    const { unchecked, failures } = this;
    const { objects, kustomizations, releases } = this.counts;
    const findings = [...this.findings].map(([key, first]) => withOthers(first, this.others.get(key))).sort(byPlace);
    const denied = findings.filter(isDenial).length;
    const skipped = { notFlux: 0, template: 0, encrypted: 0 };
    const warnings = findings.length - denied;
    return {
      findings,
      ignored: [],
      skipped: [...this.excluded].map((file) => ({ file, reason: 'excluded' })),
      unchecked,
      failures,
      summary: { files: this.files.size, objects, denied, warnings, ignored: 0, skipped, kustomizations, releases },
    };
  }

  /** A doubt becomes a sentence only here. A message that is withheld still says what its rule is about. */
  private worded({ doubt, ...finding }: PlacedFinding): FileFinding {
    const summary = this.policy.rules.find(({ id }) => id === finding.rule)?.summary;
    const message = finding.message === WITHHELD ? `${summary}; ${WITHHELD}` : finding.message;
    return { ...finding, message: doubt ? `${message} (${describeDoubt(doubt)})` : message };
  }

  private addFinding(finding: FileFinding, cluster: string, origin: string | undefined): void {
    const { rule, severity, file, line, column, message } = finding;
    const key = JSON.stringify([rule, severity, origin ?? [file, line, column], message, finding.new]);
    const first = this.findings.get(key) ?? { ...finding, cluster, clusters: [] };
    if (!first.clusters.includes(cluster)) first.clusters.push(cluster);
    this.findings.set(key, first);
    // Another cluster has the same object under its own name. Within one, a template or a patch has made several.
    const isAnother = origin !== undefined || first.cluster === cluster;
    if (!isAnother || nameIn(finding) === nameIn(first)) return;
    this.others.set(key, (this.others.get(key) ?? new Set<string>()).add(nameIn(finding)));
  }
}

function nameIn({ namespace, name }: FileFinding): string {
  return `${namespace}/${name}`;
}

function withOthers(finding: FileFinding, others: ReadonlySet<string> | undefined): FileFinding {
  return others ? { ...finding, message: `${finding.message} (also for ${someOf([...others])})` } : finding;
}
