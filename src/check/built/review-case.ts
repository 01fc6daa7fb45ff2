import { identityOf } from '../../engine/old-faults.js';
import type { Build, RepositoryFile } from '../../model/build.js';
import type { Doubt } from '../../model/doubt.js';
import { isDenial } from '../../model/finding.js';
import { idOf } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import { formatField } from '../../syntax/json.js';
import { decodeText } from '../../syntax/text.js';
import { check } from '../check.js';
import type { Input } from '../inputs.js';
import type { FileFinding, Report } from '../report.js';
import type { Case, Comparison } from './comparison.js';
import { withDoubts } from './doubts.js';
import { type BuildFinding, judgeCluster } from './judge-cluster.js';
import { Tracer } from './locate.js';

export type PlacedFinding = FileFinding & { readonly doubt?: Doubt };

export interface Reviewed extends Pick<Report, 'failures'> {
  readonly findings: PlacedFinding[];
}

export interface ReviewOptions {
  readonly policy: Policy;
  /** The faults that the base has too are left out, and not only turned into warnings. */
  readonly onlyNew?: boolean;
}

/** The findings on a cluster's objects, each at the line to change. Only a new fault that is certain is denied. */
export async function reviewObjects(real: Case, comparison: Comparison, options: ReviewOptions): Promise<Reviewed> {
  const { policy } = options;
  const { findings, failures } = await judgeCluster(real, policy);
  const judgeOld = async (build: Build): Promise<BuildFinding[]> =>
    (await judgeCluster({ build, change: undefined }, policy)).findings;
  const keyOf = (finding: BuildFinding): unknown => {
    const { rule, object, file, doubt } = finding;
    return [rule, idOf(object?.value), file?.path, identityOf(finding), doubt?.cause];
  };
  const counted = await againstBase(findings, real, { ...options, judgeOld, keyOf });
  return placed(real.build, { findings: await withDoubts(counted, real, comparison, policy), failures });
}

/** All findings of a twin, old and doubtful ones too. They are only compared. */
export async function reviewTwin(twin: Case, policy: Policy): Promise<Reviewed> {
  return placed(twin.build, await judgeCluster(twin, policy));
}

/** The findings on the comments in a cluster's files. */
export async function reviewTexts(real: Case, options: ReviewOptions): Promise<Reviewed> {
  const rules = options.policy.rules.filter((rule) => rule.needs === 'file' && !rule.isFoundByBuilding);
  const judge = (build: Build): Promise<Report> =>
    check(rules.length > 0 ? textsOf(build) : [], { ...options.policy, rules });
  const { findings, failures } = await judge(real.build);
  const judgeOld = async (build: Build): Promise<FileFinding[]> => (await judge(build)).findings;
  const keyOf = ({ rule, file, message }: FileFinding): unknown => [rule, file, message];
  return { findings: await againstBase(findings, real, { ...options, judgeOld, keyOf }), failures };
}

interface BaseOptions<Found> extends ReviewOptions {
  judgeOld(before: Build): Promise<readonly Found[]>;
  /** Tells a fault from the others, wherever in its file it has moved. */
  keyOf(finding: Found): unknown;
}

/** As at admission: each fault of the base excuses one, so a second copy is new. */
async function againstBase<Found extends Pick<FileFinding, 'severity'>>(
  findings: Found[],
  { change }: Case,
  options: BaseOptions<Found>,
): Promise<Found[]> {
  const { onlyNew } = options;
  if (!change || !findings.some((finding) => onlyNew || isDenial(finding))) return findings;
  const remaining = new Map<string, number>();
  const keyOf = (finding: Found): string => JSON.stringify(options.keyOf(finding));
  for (const key of (await options.judgeOld(change.before)).map(keyOf))
    remaining.set(key, (remaining.get(key) ?? 0) + 1);
  return findings.flatMap((finding): Found | [] => {
    const count = remaining.get(keyOf(finding)) ?? 0;
    remaining.set(keyOf(finding), count - 1);
    if (count <= 0) return finding;
    return onlyNew ? [] : { ...finding, severity: 'warn' };
  });
}

function placed({ cluster }: Build, { findings, failures }: Awaited<ReturnType<typeof judgeCluster>>): Reviewed {
  const tracer = new Tracer(cluster);
  const place = (finding: BuildFinding): PlacedFinding => {
    const { rule, severity, object, doubt } = finding;
    const { elsewhere, ...location } = tracer.locate(finding.at ?? finding);
    const message = elsewhere ? `${finding.message} (in ${elsewhere})` : finding.message;
    return { rule, severity, message, ...location, ...idOf(object?.value), field: formatField(finding.field), doubt };
  };
  return {
    findings: findings.map(place),
    failures: failures.map(({ id, error }) => ({ rule: id, file: cluster, error: String(error) })),
  };
}

export function filesOf({ kustomizations }: Build): Set<RepositoryFile> {
  return new Set(kustomizations.flatMap(({ files }) => files));
}

function* textsOf(build: Build): Iterable<Input> {
  const onDisk = [...filesOf(build)].filter(({ fetchedFrom }) => !fetchedFrom);
  for (const file of onDisk) yield { path: file.path, text: decodeText(file.read()) };
}
