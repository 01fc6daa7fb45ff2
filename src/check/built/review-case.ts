import type { BuiltChange, Scope } from '../../builder/reach/built-change.js';
import type { Repair } from '../../builder/repair/repair.js';
import { identityOf } from '../../engine/old-faults.js';
import { typeOf } from '../../model/applied.js';
import type { Build, BuildFault, RepositoryFile } from '../../model/build.js';
import { type Failure, isDenial, type Verdict } from '../../model/finding.js';
import { idOf } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import type { Extent } from '../../model/rule.js';
import { isCustomGroup } from '../../rules/patches/built-in-kinds.js';
import { formatField } from '../../syntax/json.js';
import { groupBy } from '../../syntax/lists.js';
import { decodeText } from '../../syntax/text.js';
import { check } from '../check.js';
import type { Input } from '../inputs.js';
import type { FileFinding, Report } from '../report.js';
import type { Case, Comparison } from './comparison.js';
import { withDoubts } from './doubts.js';
import { HiddenFaults, isWrittenBy } from './hidden-faults.js';
import { type BuildFinding, judgeCluster } from './judge-cluster.js';
import { Tracer } from './locate.js';

// Only the rules on image policies hold one file against another.
const ABOUT_IMAGES = /imagepolicy|ImageUpdateAutomation|policy\.fluxgate\.dev/i;

export type PlacedFinding = FileFinding & Pick<BuildFault, 'doubt' | 'origin'>;

export interface Reviewed extends Pick<Report, 'failures'> {
  readonly findings: PlacedFinding[];
}

export interface ReviewOptions {
  readonly policy: Policy;
  /** The faults that the base has too are left out, and not only turned into warnings. */
  readonly onlyNew?: boolean;
  /** Hears of each finding that is reported, with the file that its line is in. */
  readonly onPlaced?: (finding: FileFinding, file: RepositoryFile | undefined) => void;
}

/** With the comparison that the findings needed, which may have more built than the given one. */
interface Review {
  readonly comparison: Comparison;
  readonly real: Case;
  readonly reviewed: Reviewed;
}

/** The findings on a cluster's objects, each at the line to change. Only a new fault that is certain is denied. */
export async function reviewObjects(comparison: Comparison, options: ReviewOptions): Promise<Review> {
  const { policy } = options;
  const { partial } = comparison;
  const real = await comparison.real();
  const { findings, failures: all } = await judgeCluster(real, policy);
  const judgeOld = async (build: Build): Promise<BuildFinding[]> =>
    (await judgeCluster({ build, change: undefined }, policy)).findings;
  const keyOf = (finding: BuildFinding): unknown => {
    const { rule, object, file, doubt } = finding;
    return [rule, idOf(object?.value), file?.path, identityOf(finding), doubt?.cause];
  };
  const unbuiltFor = (finding: BuildFinding): Extent | undefined => {
    const extent = extentOf(finding, policy);
    return extent && partial?.covers(extent) === false ? extent : undefined;
  };
  const keepsOld = (finding: BuildFinding): boolean => isInScope(finding, partial?.scope) && !unbuiltFor(finding);
  const judgeHidden = async (repair: Repair, before: Build): Promise<BuildFinding[]> => {
    const hidden = new HiddenFaults(before, repair, policy);
    return (await judgeOld(repair.build)).filter((finding) => hidden.has(finding));
  };
  const stopsEntry = ({ message }: BuildFinding): boolean => message === real.build.kustomizations[0]?.problem?.message;
  const judges = { judgeOld, judgeHidden, keyOf, keepsOld, stopsEntry };
  const counted = await againstBase(findings, real, partial, { ...options, ...judges });

  const extents = counted.flatMap((finding) => unbuiltFor(finding) ?? []);
  const widest = extents.includes('cluster') ? 'cluster' : extents[0];
  if (widest) return reviewObjects(await comparison.widened(widest), options);
  const failures = await failuresOnChange(all, real, policy);
  const reviewed = placed(
    real.build,
    { findings: await withDoubts(counted, real, comparison, policy), failures },
    options.onPlaced,
  );
  return { comparison, real, reviewed };
}

/** Without those of a rule that fails in the same way on the base, on what the change leaves alone. */
async function failuresOnChange(failures: Failure[], { change }: Case, policy: Policy): Promise<Failure[]> {
  if (!change || failures.length === 0) return failures;
  const keyOf = ({ id, on, error }: Failure): string => JSON.stringify([id, idOf(on), String(error)]);
  const old = new Set((await judgeCluster({ build: change.before, change: undefined }, policy)).failures.map(keyOf));
  const isChanged = ({ on }: Failure): boolean => change.objects.some(({ after }) => !on || after?.value === on);
  return failures.filter((failure) => isChanged(failure) || !old.has(keyOf(failure)));
}

/** How much of the cluster could take the finding away. For a custom resource, a second definition of its kind could. */
function extentOf(finding: BuildFinding, { rules }: Policy): Extent | undefined {
  const isCustom = isCustomGroup(typeOf(finding.object?.value).group);
  return isCustom && isDenial(finding) ? 'cluster' : rules.find(({ id }) => id === finding.rule)?.looksAt;
}

function isInScope({ object, file }: BuildFinding, scope: Scope | undefined): boolean {
  if (!scope) return true;
  return object ? scope.hasObject(object) : scope.hasFile(file?.path ?? '');
}

/** All findings of a twin, old and doubtful ones too. They are only compared. */
export async function reviewTwin(twin: Case, policy: Policy): Promise<Reviewed> {
  return placed(twin.build, await judgeCluster(twin, policy));
}

/** The findings on the comments in a cluster's files. */
export async function reviewTexts(
  real: Case,
  partial: BuiltChange | undefined,
  options: ReviewOptions,
): Promise<Reviewed> {
  const rules = options.policy.rules.filter((rule) => rule.needs === 'file' && !rule.isFoundByBuilding);
  const old = real.change ? filesOf(real.change.before) : new Set();
  const unchanged = new Set([...filesOf(real.build)].filter((file) => old.has(file)));
  const judge = (build: Build): Promise<Report> =>
    check(rules.length > 0 ? textsOf(build, unchanged) : [], { ...options.policy, rules }, { keepsIgnored: true });
  const { findings, failures } = await judge(real.build);
  const judgeOld = async (build: Build): Promise<FileFinding[]> => (await judge(build)).findings;
  const keyOf = ({ rule, file, message }: FileFinding): unknown => [rule, file, message];
  const keepsOld = ({ file }: FileFinding): boolean => partial?.scope.hasFile(file) ?? true;
  const judgeHidden = async (repair: Repair): Promise<FileFinding[]> =>
    (await judgeOld(repair.build)).filter((finding) => !isWrittenBy(repair, finding));
  const isWritten = (path: string): boolean => partial?.files.written.some((file) => file.path === path) ?? true;
  const counted = await againstBase(findings, real, partial, { ...options, judgeOld, judgeHidden, keyOf, keepsOld });
  const files = new Map([...filesOf(real.build)].filter((file) => !file.fetchedFrom).map((file) => [file.path, file]));
  for (const finding of counted) options.onPlaced?.(finding, files.get(finding.file));
  return {
    findings: counted,
    failures: failures.filter(({ file }) => isWritten(file)),
  };
}

interface BaseOptions<Found> extends ReviewOptions {
  judgeOld(before: Build): Promise<readonly Found[]>;
  /** The faults of the base that show once it is repaired. */
  judgeHidden(repair: Repair, before: Build): Promise<readonly Found[]>;
  /** Tells a fault from the others, wherever in its file it has moved. */
  keyOf(finding: Found): unknown;
  /** Whether a fault that the base has too is reported. */
  keepsOld(finding: Found): boolean;
  /** Such a fault is never excused, since nothing is checked beside it. */
  stopsEntry?(finding: Found): boolean;
}

/** As at admission: each fault of the base excuses one, so a second copy is new. */
async function againstBase<Found extends Pick<FileFinding, 'severity'>>(
  findings: Found[],
  { change }: Case,
  partial: BuiltChange | undefined,
  options: BaseOptions<Found>,
): Promise<Found[]> {
  const { onlyNew } = options;
  if (!change || findings.length === 0) return findings;
  const keyOf = (finding: Found): string => JSON.stringify(options.keyOf(finding));
  const excusedBy = (old: readonly Found[]): Found[] => {
    const remaining = groupBy(old, keyOf);
    return findings.filter((finding) => remaining.get(keyOf(finding))?.pop());
  };
  const shown = excusedBy(await options.judgeOld(change.before));
  const repair = shown.length < findings.length ? await partial?.repair() : undefined;
  const hidden = repair ? excusedBy(await options.judgeHidden(repair, change.before)) : [];
  const excused = new Set([...shown, ...hidden]);
  return findings.flatMap((finding): Found | [] => {
    if (!excused.has(finding)) return { ...finding, new: true };
    if (options.stopsEntry?.(finding)) return { ...finding, new: false };
    return onlyNew || !options.keepsOld(finding) ? [] : { ...finding, severity: 'warn', new: false };
  });
}

function placed(
  { cluster }: Build,
  { findings, failures }: Verdict<BuildFault> & { findings: BuildFinding[] },
  onPlaced?: ReviewOptions['onPlaced'],
): Reviewed {
  const tracer = new Tracer(cluster);
  const place = (finding: BuildFinding): PlacedFinding => {
    const { rule, severity, object, doubt, origin } = finding;
    const { elsewhere, source, ...location } = tracer.locate(finding.at ?? finding);
    const message = elsewhere ? `${finding.message} (in ${elsewhere})` : finding.message;
    const field = formatField(finding.field);
    const found = { rule, severity, message, ...location, ...idOf(object?.value), field };
    onPlaced?.(found, source);
    return { ...found, doubt, origin, new: finding.new };
  };
  return {
    findings: findings.map(place),
    failures: failures.map(({ id, error }) => ({ rule: id, file: cluster, error: String(error) })),
  };
}

export function filesOf({ kustomizations }: Build): Set<RepositoryFile> {
  return new Set(kustomizations.flatMap(({ files }) => files));
}

function* textsOf(build: Build, unchanged: ReadonlySet<RepositoryFile>): Iterable<Input> {
  for (const file of [...filesOf(build)].filter(({ fetchedFrom }) => !fetchedFrom)) {
    const text = decodeText(file.read());
    if (!unchanged.has(file) || ABOUT_IMAGES.test(text)) yield { path: file.path, text };
  }
}
