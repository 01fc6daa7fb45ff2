import { kindOf } from '../../flux/kinds.js';
import { nameOf } from '../../flux/metadata.js';
import type { SourceFile, Tree } from '../../model/file.js';
import type { Policy } from '../../model/policy.js';
import { needOf, type Rule } from '../../model/rule.js';
import { type IgnoreComment, ignoreCommentsIn } from '../../syntax/ignore-marks.js';
import { isObject, type JsonObject } from '../../syntax/json.js';
import { stringsHolding } from '../../syntax/strings.js';
import type { FileFinding, IgnoredFinding } from '../report.js';
import { isEncrypted } from '../source-file.js';
import { Ledger } from './ledger.js';

interface Sorted {
  /** With those on the comments themselves. */
  readonly findings: FileFinding[];
  readonly ignored: IgnoredFinding[];
}

/** Applies the comments of a file that was checked as it is written. `failed` are the rules that threw on it. */
export function withComments(
  findings: FileFinding[],
  file: SourceFile,
  { tree, policy, failed }: { tree: Tree; policy: Policy; failed: readonly string[] },
): Sorted {
  const comments = ignoreCommentsIn(file.text);
  if (comments.length === 0) return { findings, ignored: [] };
  const ledger = new Ledger(policy);
  const sorted: Sorted = { findings: [], ignored: [] };
  for (const finding of findings) {
    const comment = ledger.commentFor(finding, comments);
    if (comment) sorted.ignored.push({ ...finding, reason: comment.reason });
    else sorted.findings.push(finding);
  }

  const ran = (rule: Rule): boolean => !failed.includes(rule.id) && hasJudged(rule, file, tree, policy);
  for (const comment of comments) {
    const idle = ledger.unusedRulesOf(comment).filter(ran);
    const shown = isInSecret(comment, file) ? ledger.withKnownRules(comment) : comment;
    sorted.findings.push(...ledger.reviewComment(shown, file.path, idle));
  }
  return sorted;
}

function isInSecret({ reason }: IgnoreComment, { manifests }: SourceFile): boolean {
  const secrets = manifests.map(({ value }) => value).filter((value) => isObject(value) && value.kind === 'Secret');
  return [...stringsHolding(reason, secrets)].length > 0;
}

/** Whether the rule has seen all that it could find fault with in this file, also in a build or beside other files. */
function hasJudged(rule: Rule, file: SourceFile, tree: Tree, policy: Policy): boolean {
  const objects = file.manifests.map(({ value }) => value).filter(isObject);
  const isOn = (object: JsonObject): boolean => {
    const query = { kind: kindOf(object), namespace: tree.namespaceOf(object), name: nameOf(object), object };
    return policy.levelOf(rule, query) !== 'off';
  };
  if (file.problem || rule.looksAt || !objects.every(isOn)) return false;
  if (rule.needs === 'file') return true;
  if (!('kinds' in rule) || !['object', 'manifest'].includes(needOf(rule))) return false;
  // The finished object may have a fault that this part of it lacks.
  if (tree.isPatch(file) || file.text.includes('${') || objects.some(isEncrypted)) return false;
  const kinds = objects.flatMap((object) => kindOf(object) ?? []);
  if (kinds.some((kind) => rule.kinds.includes(kind))) return true;
  // A Kustomization's patches may be for any kind.
  return kinds.length > 0 && !kinds.includes('Kustomization');
}
