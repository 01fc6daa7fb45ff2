import { identityOf } from '../../engine/old-faults.js';
import { typeOf } from '../../model/applied.js';
import { holdsPlaceholder, releasesAbove } from '../../model/build.js';
import { type Doubt, REMOTE_DOUBT, RENDER_DOUBTS } from '../../model/doubt.js';
import { isDenial } from '../../model/finding.js';
import { idOf } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import type { BuiltRelease } from '../../model/release.js';
import type { Trial } from '../../model/variation.js';
import { append } from '../../syntax/lists.js';
import { buildsOf, type Case, type Comparison, keyOfRelease } from './comparison.js';
import { type BuildFinding, judgeCluster } from './judge-cluster.js';

const DOUBT_OF: Record<Trial['of'], Doubt> = {
  variable: RENDER_DOUBTS.variable,
  'kube-version': RENDER_DOUBTS.kubeVersion,
  'helm-version': RENDER_DOUBTS.helm,
};

/** A denial of an object that a chart renders. */
interface Suspect {
  readonly finding: BuildFinding;
  /** The releases that lead to the object, on each side. */
  readonly releases: readonly BuiltRelease[];
}

/** Lowers each denial that goes away for another answer to something unknown, or whose unknown cannot be tried. */
export async function withDoubts(
  findings: readonly BuildFinding[],
  real: Case,
  comparison: Comparison,
  policy: Policy,
): Promise<BuildFinding[]> {
  const doubts = new Map(findings.filter(mayRestOnRemote).map((finding) => [finding, REMOTE_DOUBT]));
  const byTrial = new Map<string, { trial: Trial; suspects: Set<Suspect> }>();
  for (const suspect of suspectsAmong(findings, real)) {
    const untried = untriedDoubtOf(suspect, real);
    if (untried) doubts.set(suspect.finding, untried);
    for (const trial of suspect.releases.flatMap(({ trials }) => trials())) {
      const planned = byTrial.get(JSON.stringify(trial)) ?? { trial, suspects: new Set() };
      byTrial.set(JSON.stringify(trial), planned);
      planned.suspects.add(suspect);
    }
  }

  for (const { trial, suspects } of byTrial.values()) {
    const open = [...suspects].filter(({ finding }) => !doubts.has(finding));
    const gone = open.length > 0 ? await goneUnder(trial, open, comparison, policy) : [];
    for (const { finding } of gone) doubts.set(finding, DOUBT_OF[trial.of]);
  }
  return findings.map((finding) =>
    doubts.has(finding) ? { ...finding, severity: 'warn', doubt: doubts.get(finding) } : finding,
  );
}

/** A base may bring variables and rules for names, and a subject gets the namespace of the account that it names. */
function mayRestOnRemote(finding: BuildFinding): boolean {
  const { object } = finding;
  if (!isDenial(finding) || !object?.applier.leftOut?.length) return false;
  return object.applier.gitBases.length > 0 || typeOf(object.value).kind.endsWith('RoleBinding');
}

function suspectsAmong(findings: readonly BuildFinding[], real: Case): Suspect[] {
  const byKey = releasesByKey(real);
  return findings.filter(isDenial).flatMap((finding) => {
    const above = finding.object ? releasesAbove(finding.object) : [];
    const releases = above.flatMap((release) => byKey.get(keyOfRelease(release)) ?? []);
    return releases.length > 0 ? { finding, releases } : [];
  });
}

function releasesByKey(judged: Case): Map<string, BuiltRelease[]> {
  const byKey = new Map<string, BuiltRelease[]>();
  for (const release of buildsOf(judged).flatMap(({ releases }) => releases))
    append(byKey, keyOfRelease(release), release);
  return byKey;
}

function untriedDoubtOf({ finding: { object }, releases }: Suspect, { change }: Case): Doubt | undefined {
  // An object that a change removes is the old side's, though it is the new side's values that may keep it.
  const isRemoved = change?.objects.some(({ before, after }) => before === object && !after);
  if (isRemoved && releases.some(({ values }) => values.isOpen)) return RENDER_DOUBTS.valuesSource;
  const above = object ? [object, ...releasesAbove(object).map(({ definition }) => definition)] : [];
  return above.map(({ rendering }) => rendering?.doubt).find(Boolean);
}

async function goneUnder(
  trial: Trial,
  suspects: readonly Suspect[],
  comparison: Comparison,
  policy: Policy,
): Promise<Suspect[]> {
  const keys = new Set(suspects.flatMap(({ releases }) => releases.map(keyOfRelease)));
  const varied = await comparison.varied(trial, keys);
  if (!varied) return [];
  const rules = policy.rules.filter(({ id }) => suspects.some(({ finding }) => finding.rule === id));
  const { findings } = await judgeCluster(varied, { ...policy, rules });
  const denials = findings.filter(isDenial);
  const found = new Set(denials.flatMap((finding) => [keyOf(finding, true), keyOf(finding, false)]));

  // An answer with which the chart does not render at all mends nothing.
  const byKey = releasesByKey(varied);
  const countUnrendered = (releases: readonly BuiltRelease[]): number =>
    releases.filter(({ state }) => state !== 'rendered').length;
  return suspects.filter(({ finding, releases }) => {
    const after = [...new Set(releases.map(keyOfRelease))].flatMap((key) => byKey.get(key) ?? []);
    const isNamed = !holdsPlaceholder(idOf(finding.object?.value));
    return countUnrendered(after) <= countUnrendered(releases) && !found.has(keyOf(finding, isNamed));
  });
}

/** A name that rests on an unknown value is another in each trial. */
function keyOf(finding: BuildFinding, isNamed: boolean): string {
  const { rule, object } = finding;
  const id = idOf(object?.value);
  const release = object?.rendering && keyOfRelease(object.rendering.release);
  return JSON.stringify([rule, release, isNamed ? id : id.kind, identityOf(finding)]);
}
