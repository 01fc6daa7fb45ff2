import { REVIEWED } from '../../flux/kinds.js';
import { typeOf } from '../../model/applied.js';
import type { Level } from '../../model/finding.js';
import type { LevelQuery, Policy } from '../../model/policy.js';
import type { Rule } from '../../model/rule.js';
import type { FieldPath } from '../../syntax/json.js';
import { nearest } from '../../syntax/nearest.js';
import { builtInRules } from '../rules.js';
import { compileCustomRule } from './custom-rule.js';
import { defaultPolicy } from './default.js';
import { namesType, problemWithKind } from './kind-names.js';
import type { PlaceOf, ReportMistake } from './mistake.js';
import type { Exemption, PolicyFile, WrittenLevel } from './schema.js';
import { matchesAny } from './wildcard.js';

/** Makes a Policy of a file that fits the schema, and reports what a schema cannot see. */
export function compilePolicy(file: PolicyFile, report: ReportMistake, placeOf: PlaceOf): Policy {
  const customRules = file.customRules ?? [];
  // So that a new built-in rule stops no policy from loading.
  const isReplaced = (rule: Rule): boolean => customRules.some(({ id }) => id === rule.id);
  const rules = builtInRules.filter((rule) => !isReplaced(rule));
  for (const [index, custom] of customRules.entries()) {
    const reportHere: ReportMistake = (field, ...rest) => report(['customRules', index, ...field], ...rest);
    if (rules.some(({ id }) => id === custom.id)) reportHere(['id'], `there is already a rule "${custom.id}"`);
    requireKinds(custom.kinds, reportHere);
    rules.push(compileCustomRule(custom, levelFrom(custom.severity ?? 'deny'), reportHere));
  }

  const ids = rules.map(({ id }) => id);
  const requireRule = (id: string, field: FieldPath): void => {
    if (ids.includes(id)) return;
    const meant = nearest(id, ids);
    report(field, `there is no rule "${id}"; ${meant ? `write "${meant}"` : '`fluxgate rules` lists them'}`);
  };
  const levelsAt = (written: Record<string, WrittenLevel>, ...field: FieldPath): Map<string, Level> => {
    for (const id of Object.keys(written)) requireRule(id, [...field, id]);
    return new Map(Object.entries(written).map(([id, level]) => [id, levelFrom(level)]));
  };

  const overall = levelsAt(file.rules ?? {}, 'rules');
  const overrides = (file.overrides ?? []).map(({ namespaces, rules }, index) => ({
    namespaces,
    levels: levelsAt(rules, 'overrides', index, 'rules'),
  }));
  const exemptions = file.exemptions ?? [];
  for (const [index, exemption] of exemptions.entries()) {
    exemption.rules?.forEach((id, position) => requireRule(id, ['exemptions', index, 'rules', position]));
    requireKinds(exemption.kinds ?? [], (field, reason) => report(['exemptions', index, ...field], reason));
    const { namespaces, names, users, groups } = exemption;
    // A tenant chooses its objects' kinds and names, so those alone would let it exempt itself.
    if (!namespaces && !users && !groups) {
      report(['exemptions', index], `add namespaces, users or groups${names ? ': anyone can choose a name' : ''}`);
    }
  }

  const audit = file.audit ?? defaultPolicy.audit;
  return {
    rules,
    levelOf(rule, request) {
      if (exemptions.some((exemption) => lifts(exemption, rule, request))) return 'off';
      const override = overrides.findLast(
        ({ namespaces, levels }) => levels.has(rule.id) && matchesAny(namespaces, request.namespace),
      );
      const level = (override?.levels ?? overall).get(rule.id) ?? rule.severity;
      return audit && level === 'deny' ? 'warn' : level;
    },
    exemptions: exemptions.map((exemption, index) => ({
      place: placeOf(['exemptions', index]),
      namesWriters: exemption.users !== undefined || exemption.groups !== undefined,
      matches: (write) => matches(exemption, write),
      mayMatchIn: (namespace) => matchesAny(exemption.namespaces ?? ['*'], namespace),
    })),
    readsUser: rules.some((rule) => 'readsUser' in rule && rule.readsUser === true),
    audit,
    stamps: { ...defaultPolicy.stamps, ...file.stamps },
    pinSecrets: file.pinValues?.secrets ?? defaultPolicy.pinSecrets,
    imagePolicyNamespaces: file.images?.policyNamespaces ?? defaultPolicy.imagePolicyNamespaces,
  };
}

function requireKinds(kinds: readonly string[], report: ReportMistake): void {
  for (const [position, written] of kinds.entries()) {
    const problem = problemWithKind(written);
    if (problem) report(['kinds', position], problem);
  }
}

function levelFrom(written: WrittenLevel): Level {
  return written === false ? 'off' : written;
}

function lifts(exemption: Exemption, rule: Rule, write: LevelQuery): boolean {
  return (exemption.rules?.includes(rule.id) ?? true) && matches(exemption, write);
}

function matches(exemption: Exemption, { kind, namespace, name, user, object }: LevelQuery): boolean {
  const { kinds, namespaces, names, users, groups } = exemption;
  return (
    (!kinds || kinds.some((written) => namesType(written, kind ? REVIEWED[kind] : typeOf(object)))) &&
    (!namespaces || matchesAny(namespaces, namespace)) &&
    (!names || matchesAny(names, name)) &&
    (!users || (user !== undefined && matchesAny(users, user.username))) &&
    (!groups || (user?.groups ?? []).some((group) => matchesAny(groups, group)))
  );
}
