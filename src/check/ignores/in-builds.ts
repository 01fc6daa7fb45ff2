import { join, resolve, sep } from 'node:path';
import type { Base } from '../../builder/repository.js';
import type { Workspace } from '../../builder/workspace.js';
import type { Build, BuiltObject, RepositoryFile } from '../../model/build.js';
import { isDenial } from '../../model/finding.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { Exemption, Policy } from '../../model/policy.js';
import type { Extent, Rule } from '../../model/rule.js';
import { ignoreCommentsIn, type IgnoreComment } from '../../syntax/ignore-marks.js';
import { oncePerKey } from '../../syntax/memoize.js';
import type { Case } from '../built/comparison.js';
import { filesOf } from '../built/review-case.js';
import { byPlace, type ClusterGap, type FileFinding, type Report } from '../report.js';
import { ChangeMarks } from './change-marks.js';
import { hasJudged, mayMatch, queryFor } from './coverage.js';
import { commentsOf, isYaml } from './file-comments.js';
import { Ledger } from './ledger.js';
import { keepsAllOf, placesOf } from './run-alone.js';
import { SecretReasons } from './secret-reasons.js';

/** What the clusters that read a comment's file say of it. */
interface Sighting {
  readonly file: RepositoryFile;
  readonly clusters: string[];
  /** The rules that did not judge all that it may be for, in some cluster. */
  readonly unproven: Set<Rule>;
}

interface Options {
  readonly workspace: Workspace;
  readonly policy: Policy;
  readonly onlyNew?: boolean;
  readonly isExcluded?: (file: string) => boolean;
}

/** The comments, trailers and exemptions of a run that builds. One is of no use only if no cluster needs it. */
export class BuildIgnores {
  private readonly ledger: Ledger;
  /** By a finding's rule and place: the author's reason, if it is accepted. */
  private readonly reasons = new Map<string, string | undefined>();
  private readonly acceptedRules = new Set<string>();
  private readonly sightings = new Map<IgnoreComment, Sighting>();
  private readonly unmatched: Set<Exemption>;
  /** Those that are no YAML, and have accepted a finding. */
  private readonly otherFiles = new Set<RepositoryFile>();
  private readonly secrets = new SecretReasons();
  private readonly reruns = oncePerKey<Promise<boolean>>();
  private readonly keeps = oncePerKey<Promise<boolean>>();
  /** A Kustomization does not build, and what it would make may read any file. */
  private hasBroken = false;

  private constructor(
    private readonly options: Options,
    private readonly change: ChangeMarks | undefined,
  ) {
    this.ledger = new Ledger(options.policy);
    this.unmatched = new Set(change ? [] : options.policy.exemptions.filter(({ namesWriters }) => !namesWriters));
    for (const file of change?.written ?? []) if (isYaml(file)) this.secrets.add(file);
  }

  static async open(options: Options, base: Base | undefined): Promise<BuildIgnores> {
    return new BuildIgnores(options, base && (await ChangeMarks.of(base)));
  }

  /** For each finding, once it has its place. For what a change removes, `file` is the base's. */
  note(finding: FileFinding, file: RepositoryFile | undefined): void {
    const comment = file && this.ledger.commentFor(finding, commentsOf(file));
    if (comment) this.secrets.add(file);
    if (comment && !isYaml(file)) this.otherFiles.add(file);
    const mark = comment ?? this.ledger.trailerFor(finding, this.change?.trailers ?? []);
    if (mark || this.options.isExcluded?.(finding.file)) this.acceptedRules.add(finding.rule);
    // The two sides of a file may each have a finding at one place, and only one of them a comment.
    const key = keyOf(finding);
    this.reasons.set(key, this.reasons.has(key) && !this.reasons.get(key) ? undefined : mark?.reason);
  }

  /** To accept, exclude or switch off a failure does not check what lies behind it. `listed` are the gaps that the cluster has already. */
  gapsBehind(build: Build, listed: readonly ClusterGap[]): ClusterGap[] {
    const kustomizations = build.kustomizations.filter((one) => one.problem && this.isSilenced(one.problem.cause, one));
    const releases = build.releases.filter(
      ({ state, faults, definition }) =>
        state === 'failed' && faults.some(({ cause }) => this.isSilenced(cause, definition)),
    );
    const ids = [...kustomizations, ...releases.map(({ definition }) => definition)].map(({ value }) => idOf(value));
    const reason = 'it fails to build; mend that to have what it makes checked';
    const unlisted = ids.filter((id) => !listed.some((gap) => formatId(gap) === formatId(id)));
    return unlisted.map((id) => ({ ...id, cause: 'broken', reason }));
  }

  /** After the cluster's findings have been noted. */
  async survey(judged: Case, covers: (extent: Extent) => boolean): Promise<void> {
    const { build } = judged;
    const { policy } = this.options;
    this.hasBroken ||= build.kustomizations.some(({ state }) => state === 'failed');
    for (const exemption of this.unmatched) if (mayMatch(exemption, build)) this.unmatched.delete(exemption);

    // With a base, only of a file that the change writes is every reader built.
    const files = ownYamlOf(build).filter((file) => this.change?.written.has(file) ?? true);
    for (const file of files) this.secrets.add(file);
    this.secrets.survey(build);
    for (const file of files) {
      for (const comment of commentsOf(file).filter(({ isInText }) => !isInText)) {
        const sighting = this.sightings.get(comment) ?? { file, clusters: [], unproven: new Set() };
        this.sightings.set(comment, sighting);
        sighting.clusters.push(build.cluster);
        for (const rule of this.ledger.unusedRulesOf(comment)) {
          const isProven =
            (await this.mayBeReported(rule, comment, judged)) &&
            hasJudged(rule, file, { policy, build, covers }) &&
            (await this.runAlone(rule, comment, judged));
          if (!isProven) sighting.unproven.add(rule);
        }
      }
    }
  }

  /** The report with its accepted findings set aside, and with those on the comments themselves. */
  applyTo(report: Report): Report {
    const { workspace, onlyNew, isExcluded } = this.options;
    const ofComments = [...this.sightings].flatMap(([comment, seen]) => this.onComment(comment, seen));
    const ofExemptions = this.onExemptions().map((finding) => within(workspace.entries, finding));
    const ofTrailers = this.onTrailers().map((finding) => within(workspace.entries, finding));
    const own = ofComments.filter((finding) => !isExcluded?.(finding.file) && !(onlyNew && finding.new === false));

    const kept = report.findings.filter((finding) => !this.reasons.get(keyOf(finding)));
    const findings = [...[...kept, ...own, ...ofExemptions].sort(byPlace), ...ofTrailers];
    const ignored = report.findings.flatMap((finding) => {
      const reason = this.reasons.get(keyOf(finding));
      return reason ? { ...finding, reason: this.secrets.shown(reason) } : [];
    });
    const denied = findings.filter(isDenial).length;
    const summary = { ...report.summary, denied, warnings: findings.length - denied, ignored: ignored.length };
    const notices = this.change?.notices(this.ledger, this.otherFiles, this.secrets);
    return { ...report, findings, ignored, notices, summary };
  }

  private isSilenced(id: string, { value }: Pick<BuiltObject, 'value'>): boolean {
    const { policy } = this.options;
    const rule = policy.rules.find((one) => one.id === id);
    // A custom rule that takes the id says nothing of the failure.
    const isOff = rule !== undefined && (rule.needs !== 'build' || policy.levelOf(rule, queryFor(value)) === 'off');
    return isOff || this.acceptedRules.has(id);
  }

  /** Whether a cluster that this run leaves out may read it. */
  private mayBeForOthers({ path }: RepositoryFile): boolean {
    const { workspace } = this.options;
    const isInEntry = workspace.entries.some((entry) => resolve(path).startsWith(join(workspace.root, entry, sep)));
    return !isInEntry && workspace.hasOtherEntries();
  }

  private async mayBeReported(rule: Rule, comment: IgnoreComment, judged: Case): Promise<boolean> {
    const { policy, onlyNew } = this.options;
    const isKept = this.change?.earlier.has(comment) === true;
    // Such a comment has done its work once it is merged.
    if (rule.needs === 'change') return this.change !== undefined && !isKept;
    if (!isKept || !onlyNew) return true;
    return !(await this.keeps(judged.build, rule, () => keepsAllOf(rule, judged, policy)));
  }

  /** The report lacks the old findings, and those that gave way to another rule's. False if the rule throws. */
  private async runAlone(rule: Rule, comment: IgnoreComment, judged: Case): Promise<boolean> {
    const run = (side: Case): Promise<boolean> =>
      this.reruns(side.build, rule, async () => {
        const places = await placesOf(rule, side, this.options.policy);
        for (const { line, file } of places ?? []) this.ledger.commentFor({ rule: rule.id, line }, commentsOf(file));
        return places !== undefined;
      });
    if (!(await run(judged))) return false;
    // Whether it was of use before the change.
    const asksBase = this.change?.earlier.has(comment) && this.ledger.unusedRulesOf(comment).includes(rule);
    return judged.change && asksBase ? run({ build: judged.change.before, change: undefined }) : true;
  }

  private onComment(comment: IgnoreComment, { file, clusters, unproven }: Sighting): FileFinding[] {
    const unused = this.ledger.unusedRulesOf(comment).filter((rule) => !unproven.has(rule));
    const idle = unused.length > 0 && !this.hasBroken && !this.mayBeForOthers(file) ? unused : [];
    const shown = this.secrets.isSecret(comment.reason) ? this.ledger.withKnownRules(comment) : comment;
    const findings = this.ledger.reviewComment(shown, file.path, idle).map((one) => within(clusters, one));
    if (!this.change) return findings;

    const earlier = this.change.earlier.get(comment);
    const isNew = !earlier || idle.some((rule) => !this.ledger.unusedRulesOf(earlier).includes(rule));
    return findings.map((finding) => ({ ...finding, severity: isNew ? finding.severity : 'warn', new: isNew }));
  }

  /** One that accepts nothing is no fault: a later commit may have mended the finding, and history stays as it is. */
  private onTrailers(): FileFinding[] {
    return (this.change?.trailers ?? []).flatMap((trailer) => {
      const form = trailer.isMisplaced ? 'misplaced-trailer' : 'trailer';
      return this.ledger
        .review({ form, rules: trailer.rules, idle: [] }, trailer)
        .map((one) => ({ ...one, new: true }));
    });
  }

  private onExemptions(): FileFinding[] {
    if (this.unmatched.size === 0 || this.options.workspace.hasOtherEntries()) return [];
    return [...this.unmatched].flatMap(({ place }) => {
      const findings = this.ledger.review({ form: 'exemption', rules: [], idle: [] }, place);
      return findings.filter((finding) => !this.ledger.commentFor(finding, ignoreCommentsIn(place.text)));
    });
  }
}

function keyOf({ rule, file, line, column }: FileFinding): string {
  return JSON.stringify([rule, file, line, column]);
}

function within(clusters: readonly string[], finding: FileFinding): FileFinding {
  return { ...finding, cluster: clusters[0], clusters };
}

function ownYamlOf(build: Build): RepositoryFile[] {
  const ofCharts = build.releases.flatMap(({ chart }) => [...(chart?.files.values() ?? [])]);
  return [...new Set([...filesOf(build), ...ofCharts])].filter((file) => !file.fetchedFrom && isYaml(file));
}
