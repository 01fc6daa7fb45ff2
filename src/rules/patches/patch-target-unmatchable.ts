import type { ObjectRule } from '../../model/rule.js';
import type { YamlNode } from '../../syntax/go-yaml/nodes.js';
import { parseSelector, type Requirement } from '../../syntax/label-selector.js';
import { nodeAt } from '../../syntax/patch/merge-documents.js';
import { literalsOf } from '../../syntax/patch/target-pattern.js';
import { builtInKind, isBuiltInGroup } from './built-in-kinds.js';
import { entriesOf, PATCHED_KINDS } from './entries.js';
import { identityOf } from './merge-identity.js';
import type { Inspection } from './reading.js';
import { PATTERN_KEYS, type Target, TARGET_KEYS } from './target.js';
import { textFaults } from './text-rule.js';
import { quote } from './wording.js';

/** Without a target, a strategic merge patch must name its object exactly. */
const inspect: Inspection = ({ patch, targeted }, note) => {
  if (targeted) return;
  for (const object of patch.objects) {
    const identity = identityOf(object);
    const metadata = nodeAt(object, 'metadata');
    const warn = (node: YamlNode | undefined, message: string | undefined): void => {
      if (message) note({ offset: (node ?? object).start, message });
    };
    const noVersion = 'without a target, the patch needs apiVersion to find its object; add either';
    warn(nodeAt(object, 'apiVersion'), identity.version === '' ? noVersion : wrongGroup(identity.group, identity.kind));
    warn(nodeAt(object, 'kind'), wrongKind(identity.kind));
    if (/[*|]|\{\{/.test(identity.name))
      warn(nodeAt(metadata, 'name'), 'without a target, metadata.name must be exact; put a pattern in target.name');
  }
};

export const patchTargetUnmatchable: ObjectRule = {
  id: 'patch-target-unmatchable',
  summary: 'A target should be able to match an object',
  severity: 'warn',
  kinds: PATCHED_KINDS,
  *check(subject) {
    for (const { field, target } of entriesOf(subject)) {
      if (!target) continue;
      for (const key of TARGET_KEYS) {
        const condition = target[key];
        const message = condition === undefined ? undefined : whyUnmatchable(key, condition, target);
        if (message) yield { field: [...field, 'target', key], message };
      }
    }
    yield* textFaults(subject, inspect);
  },
};

function whyUnmatchable(key: (typeof TARGET_KEYS)[number], condition: string, target: Target): string | undefined {
  if (key === 'labelSelector' || key === 'annotationSelector') {
    const requirements = parseSelector(condition);
    return Array.isArray(requirements) ? wrongSelector(requirements) : undefined;
  }
  if (/\$\{|\{\{/.test(condition))
    return `${quote(condition)} is not substituted or rendered here, so it matches nothing; write the ${key} itself`;

  for (const literal of literalsOf(condition) ?? []) {
    const why = wrongLiteral(key, literal, target);
    if (why) return why;
  }
  return undefined;
}

function wrongLiteral(key: (typeof PATTERN_KEYS)[number], literal: string, { kind = '' }: Target): string | undefined {
  if (literal === '') return undefined;
  if (/[, ]/.test(literal)) return `no ${key} has a comma or a space, as ${quote(literal)} does; write a|b for several`;
  if (literal.includes('/'))
    return `no ${key} has a slash, as ${quote(literal)} does; set group, version, kind, namespace and name apart`;
  switch (key) {
    case 'kind':
      return wrongKind(literal);
    case 'group':
      if (!/^(?:core|v\d\w*)$/.test(literal)) return wrongGroup(literal, kind);
      return `there is no group ${quote(literal)}; leave group out for core kinds`;
    case 'version':
      if (/^[v.]/.test(literal)) return undefined;
      return `${quote(literal)} is not an API version; write one such as v1, or leave it out`;
    case 'namespace':
      if (!builtInKind(kind)?.clusterScoped || literal === '_non_namespaceable_') return undefined;
      return `a ${kind} has no namespace; leave namespace out`;
    case 'name':
      return undefined;
  }
}

function wrongKind(kind: string): string | undefined {
  const capitalised = /^[a-z]\w*$/.test(kind) ? kind.charAt(0).toUpperCase() + kind.slice(1) : kind;
  const meant = builtInKind(kind)?.kind ?? capitalised;
  if (meant === kind) return undefined;
  return `kind ${quote(kind)} matches nothing, since kinds match letter for letter; write ${quote(meant)}`;
}

function wrongGroup(group: string, kind: string): string | undefined {
  const known = builtInKind(kind);
  if (known?.kind !== kind || known.group === group || !isBuiltInGroup(group)) return undefined;
  const written = group === '' ? 'the core group' : `the group ${group}`;
  const fix = known.group === '' ? 'leave the group out' : `write ${known.group}`;
  return `${kind} is not in ${written}; ${fix}`;
}

function wrongSelector(requirements: readonly Requirement[]): string | undefined {
  const required = new Map<string, ReadonlySet<string>>();
  for (const { key, operator, values } of requirements) {
    if (operator !== '=' && operator !== '==' && operator !== 'in') continue;
    if (values.every((value) => value === ''))
      return `this selects only an empty ${quote(key)}; give a value, or the key alone for any`;
    const left = values.filter((value) => required.get(key)?.has(value) ?? true);
    if (left.length === 0) return `a comma means "and", and ${quote(key)} cannot have two values; write key in (a,b)`;
    required.set(key, new Set(left));
  }
  const absent = requirements.find(({ key, operator }) => operator === '!' && required.has(key));
  return absent && `${quote(absent.key)} cannot be both set and absent; remove one of the two`;
}
