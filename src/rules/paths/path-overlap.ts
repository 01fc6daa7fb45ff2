import { PATH_PREFIX } from '../../flux/annotations.js';
import { mappedFieldsOf } from '../../flux/path-annotations.js';
import type { ObjectRule } from '../../model/rule.js';
import type { FieldPath } from '../../syntax/json.js';
import { abridgeField } from '../../syntax/keys.js';

/** A tree of the fields taken so far. Keys may be long, so they are never joined. */
interface Claim {
  alias?: string;
  readonly below: Map<string | number, Claim>;
}

export const pathOverlap: ObjectRule = {
  id: 'path-overlap',
  summary: 'Two path annotations select the same field',
  severity: 'deny',
  kinds: ['HelmRelease'],
  *check({ object }) {
    const claims: Claim = { below: new Map() };
    for (const { alias, field, matches } of mappedFieldsOf(object)) {
      if ('error' in matches) continue;
      const rivals = new Set<string>();
      for (const match of matches) {
        const claim = claimAt(claims, match.field);
        claim.alias ??= alias;
        const owner = claim.alias;
        if (owner === alias || rivals.has(owner)) continue;
        rivals.add(owner);
        const message = `${PATH_PREFIX}${owner} also sets ${abridgeField(match.field)}; narrow or remove one of the two`;
        yield { field, message, evidence: owner };
      }
    }
  },
};

function claimAt(root: Claim, field: FieldPath): Claim {
  return field.reduce((parent, step) => {
    const claim: Claim = parent.below.get(step) ?? { below: new Map() };
    parent.below.set(step, claim);
    return claim;
  }, root);
}
