import { kindOf } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import type { Build, BuildFault } from '../model/build.js';
import type { ClusterChange } from '../model/change.js';
import type { FileFault, SourceFile, Tree } from '../model/file.js';
import type { Level, Verdict } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import type { Rule } from '../model/rule.js';
import { isObject, type Json } from '../syntax/json.js';
import { findingsOf, runGuarded } from './findings.js';

// Every fault is kept: behind a cap, a new one could hide among the old, and a denial among the warnings.

/** The rules on a file's text. */
export function judgeFile(file: SourceFile, tree: Tree, policy: Policy): Verdict<FileFault> {
  return runGuarded(policy.rules, (rule) => {
    if (rule.needs !== 'file') return [];
    return findingsOf(rule, rule.check(file, tree), ({ manifest }) => levelFor(manifest?.value, rule, policy));
  });
}

/** The rules on a cluster's build and, given the change that leads to it, those on the change. */
export function judgeBuild(build: Build, policy: Policy, change?: ClusterChange): Verdict<BuildFault> {
  return runGuarded(policy.rules, (rule) => {
    const levelOf = ({ object }: BuildFault): Level => levelFor(object?.value, rule, policy);
    if (rule.needs === 'build') return findingsOf(rule, rule.check(build, change), levelOf);
    if (rule.needs === 'change' && change) return findingsOf(rule, rule.check(change), levelOf);
    if ('inBuild' in rule && rule.inBuild) return findingsOf(rule, rule.inBuild.check(build), levelOf);
    return [];
  });
}

/** The object may be of any kind, or none. */
function levelFor(value: Json | undefined, rule: Rule, policy: Policy): Level {
  const object = isObject(value) ? value : {};
  return policy.levelOf(rule, { kind: kindOf(object), namespace: namespaceOf(object), name: nameOf(object), object });
}
