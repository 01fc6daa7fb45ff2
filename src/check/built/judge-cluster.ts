import { ONLY_RULES, review } from '../../engine/review.js';
import { judgeBuild } from '../../engine/judge-repository.js';
import { kindOf } from '../../flux/kinds.js';
import { isSuspended, nameOf, namespaceOf } from '../../flux/metadata.js';
import {
  affectedIn,
  allObjectsOf,
  appliersOf,
  type BuildFault,
  releasesAbove,
  restsOnPlaceholder,
} from '../../model/build.js';
import { doubtOnState } from '../../model/doubt.js';
import { type Finding, isDenial, type Verdict } from '../../model/finding.js';
import { storageKeyOf } from '../../model/object-id.js';
import type { Policy } from '../../model/policy.js';
import { indexRelated } from '../../model/related.js';
import { askedVersionOf } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import type { FieldPath } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import type { FileFinding } from '../report.js';
import type { Case } from './comparison.js';

export type BuildFinding = Finding<BuildFault> & Pick<FileFinding, 'new'>;

const ON_OTHERS = ['related', 'data'] as const;
const ALL_NEEDS = ['object', 'manifest', ...ON_OTHERS] as const;
const MAY_BE_INSTALL = doubtOnState('the release may not be installed yet');

/** Every rule on one cluster's finished objects, with one finding for one cause. */
export async function judgeCluster({ build, change }: Case, policy: Policy): Promise<Verdict<BuildFault>> {
  const { findings, failures } = judgeBuild(build, policy, change);
  const objects = allObjectsOf(build);
  const values = [...objects.map(({ value }) => value), ...build.outside];
  const related = indexRelated(values, { complete: build.complete, together: () => true });
  const affected = new Set(affectedIn(build));
  // Only the rules on builds know what a part that is not built may hold.
  const onOthers = policy.rules.flatMap((rule) =>
    rule.needs === 'build' && rule.looksAt ? (rule.supersedes ?? []) : [],
  );
  const outdone = new Set(build.complete ? [] : onOthers);

  for (const object of objects) {
    const { value } = object;
    const kind = kindOf(value);
    // Without decryption, Flux never applies what the ciphertext stands for.
    if (!kind || value.sops !== undefined) continue;
    const request = { kind, namespace: namespaceOf(value), name: nameOf(value), object: value };
    const needs = affected.has(object) ? ALL_NEEDS : ON_OTHERS;
    const verdict = await review(request, policy, { ...ONLY_RULES, needs, related, unbounded: true });
    failures.push(...verdict.failures.map((failure) => ({ ...failure, on: value })));
    const known = verdict.findings.filter(({ rule, field }) => !outdone.has(rule) && !restsOnPlaceholder(value, field));
    findings.push(...known.map((finding) => ({ ...finding, object })));
  }
  const due = findings.flatMap((finding) => (finding.isOfUpgrade ? ifUpgraded(finding, change) : finding));
  const causes = oneForEachCause(due, policy).map(unlessSuspended);
  return { findings: causes.map((finding) => atNewVersion(finding, change, policy)), failures };
}

/** Where a release has another version of its chart and nothing else, that is the line to change, and no template. */
function atNewVersion(finding: BuildFinding, change: Case['change'], { rules }: Policy): BuildFinding {
  const release = finding.object?.rendering?.release;
  if (!release || finding.at || rules.find(({ id }) => id === finding.rule)?.needs !== 'change') return finding;
  const plan = change?.releases.find(({ before, after }) => before === release || after === release);
  const [reason, other] = plan?.reasons ?? [];
  const isBump = plan?.before && plan.after && askedVersionOf(plan.before) !== askedVersionOf(plan.after);
  return isBump && !other ? { ...finding, at: reason?.at } : finding;
}

/** A base is judged without a change, so it has no such fault: it is taken to be deployed. */
function ifUpgraded(finding: BuildFinding, change: Case['change']): BuildFinding[] {
  const plan = change?.releases.find(
    ({ after }) => after && storageKeyOf(after.definition.value) === storageKeyOf(finding.object?.value),
  );
  if (plan?.action === 'unknown') return [{ ...finding, severity: 'warn', doubt: MAY_BE_INSTALL }];
  return plan?.action === 'upgrade' ? [finding] : [];
}

function oneForEachCause(findings: readonly BuildFinding[], policy: Policy): BuildFinding[] {
  const rules = new Map<string, BuildRule>();
  for (const rule of policy.rules) if (rule.needs === 'build') rules.set(rule.id, rule);
  const byObject = new Map<unknown, BuildFinding[]>();
  // With a file, the field is that file's.
  const objectOf = ({ object, file }: BuildFinding): unknown => (file ? undefined : object?.value);
  for (const finding of findings) if (objectOf(finding)) append(byObject, objectOf(finding), finding);

  const givesWay = (finding: BuildFinding, other: BuildFinding): boolean => {
    if (other.rule === finding.rule || !overlap(finding.field, other.field)) return false;
    if (rules.get(other.rule)?.supersedes?.includes(finding.rule)) return true;
    return rules.get(finding.rule)?.isFallback === true && isDenial(other) && !rules.get(other.rule)?.isFallback;
  };
  return findings.filter((finding) => !byObject.get(objectOf(finding))?.some((other) => givesWay(finding, other)));
}

export function overlap(one: FieldPath, other: FieldPath): boolean {
  return one.slice(0, other.length).every((step, depth) => step === other[depth]);
}

/** Flux does not fail on what it does not reconcile. */
function unlessSuspended(finding: BuildFinding): BuildFinding {
  const { object } = finding;
  const above = object ? [...appliersOf(object), ...releasesAbove(object).map(({ definition }) => definition)] : [];
  return above.some(({ value }) => isSuspended(value)) ? { ...finding, severity: 'warn' } : finding;
}
