import { typeOf } from '../../model/applied.js';
import { type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { idOf } from '../../model/object-id.js';
import type { SubstitutionFailure, VariableUse } from '../../model/substitution.js';
import { append } from '../../syntax/lists.js';
import type { Variables } from './variables.js';

const REASON = 'gives this object the name of another one of its Kustomization';

/** kustomize refuses two objects of one name, and Flux has it look again after each substitution. */
export function withSameNameFailures(objects: BuiltObject[], { byName, isOpen }: Variables): BuiltObject[] {
  if (objects.every((object) => usesInName(object).length === 0)) return objects;
  const byId = new Map<string, BuiltObject[]>();
  for (const object of objects) append(byId, identityOf(object), object);

  const failures = new Map<BuiltObject, SubstitutionFailure>();
  for (const [identity, copies] of byId) {
    const blamed = copies.findLast((copy) => usesInName(copy).length > 0);
    const [use] = blamed ? usesInName(blamed) : [];
    if (!blamed || !use || copies.length === 1 || holdsPlaceholder(identity)) continue;
    const isCertain = copies.flatMap(usesInName).every(({ name }) => byName.get(name)?.isCertain ?? !isOpen);
    failures.set(blamed, { cause: 'same-name', field: use.field, written: use.written, reason: REASON, isCertain });
  }
  return objects.map((object) => {
    const { substitution } = object;
    const failure = failures.get(object);
    if (!failure || !substitution) return object;
    return { ...object, substitution: { ...substitution, failures: [...substitution.failures, failure] } };
  });
}

function usesInName({ substitution }: BuiltObject): VariableUse[] {
  return substitution?.uses.filter(({ field }) => /^metadata,name(?:space)?$/.test(field.join())) ?? [];
}

function identityOf({ value }: BuiltObject): string {
  const { kind, namespace, name } = idOf(value);
  return JSON.stringify([typeOf(value).apiVersion, kind, namespace || 'default', name]);
}
