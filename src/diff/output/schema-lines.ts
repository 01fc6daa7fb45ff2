import { groupBy, someOf } from '../../syntax/lists.js';
import type { ChangedField } from '../report.js';

// A new release of an operator changes its CRDs in thousands of lines, most of them descriptions.

const SCHEMA = '.schema.openAPIV3Schema';
// As `.properties.spec.properties.hosts.items`: the way to a field of the custom resource, without a keyword about it.
const WAY_TO_FIELD = /^(?:\.properties(?:\.[^.[]+|\["[^"]*"\])|\.items\b|\.additionalProperties(?=\.))*/;
const MAX_NAMED = 3;

// What may break an object that exists comes first.
const EFFECTS = [
  { effect: 'removed', sign: '-', text: 'removed' },
  { effect: 'constrained', sign: ' ', text: 'with other constraints' },
  { effect: 'added', sign: '+', text: 'added' },
  { effect: 'described', sign: ' ', text: 'with another description' },
] as const;

interface SchemaChange {
  /** As `spec.hosts[]`. */
  readonly name: string;
  readonly effect: (typeof EFFECTS)[number]['effect'];
}

/** For a field of a CRD. */
export function isOfSchema({ field }: ChangedField): boolean {
  return field.includes(`${SCHEMA}.`);
}

/** A few lines for each version. */
export function describeSchemas(changes: readonly ChangedField[]): string[] {
  const byVersion = groupBy(changes, ({ field }) => field.slice(0, field.indexOf(SCHEMA)));
  return [...byVersion].flatMap(([version, own]) => {
    const byEffect = groupBy(own.map(schemaChangeOf), ({ effect }) => effect);
    const lines = EFFECTS.flatMap(({ effect, sign, text }) => {
      const names = [...new Set(byEffect.get(effect)?.map(({ name }) => name))];
      const subject = names.length === 1 ? '1 field' : `${names.length} fields`;
      const listed = effect === 'described' ? '' : `: ${someOf(names, MAX_NAMED)}`;
      return names.length > 0 ? `${sign}   ${subject} ${text}${listed}` : [];
    });
    return [`  ${version}.schema`, ...lines];
  });
}

function schemaChangeOf({ field, before, after }: ChangedField): SchemaChange {
  const path = field.slice(field.indexOf(SCHEMA) + SCHEMA.length);
  const [way = ''] = WAY_TO_FIELD.exec(path) ?? [];
  const steps = way.replace(/\.properties(\.[^.[]+|\["[^"]*"\])|\.\w+/g, (_, name?: string) => name ?? '[]');
  const name = steps.replace(/^\./, '') || 'the object';
  const keyword = path.slice(way.length);
  if (keyword === '.description') return { name, effect: 'described' };
  if (keyword === '' && after === undefined) return { name, effect: 'removed' };
  return { name, effect: keyword === '' && before === undefined ? 'added' : 'constrained' };
}
