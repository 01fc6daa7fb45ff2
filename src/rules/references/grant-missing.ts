import { namespaceOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { typeOf } from '../../model/applied.js';
import type { Build } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import { type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { judgedLinksOf } from './broken-links.js';
import { inventoryOf, mayEqual, mayShareNamespace } from './inventory.js';
import type { Link } from './links.js';
import { isUncertain } from './made-by-chart.js';
import { ANY_NAMESPACE } from './makers.js';
import { isKnown, mayDiffer } from './missing-parts.js';
import { mayBeInFailed, mayBeMadeByUnchecked } from './unbuilt-makers.js';

export const GRANT = 'ReferenceGrant';

export const grantMissing: BuildRule = {
  id: 'grant-missing',
  summary: 'A route or a Gateway names an object of another namespace, and no ReferenceGrant allows that',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    const inventory = inventoryOf(build);
    const seen = new Set<string>();
    for (const link of judgedLinksOf(build).filter(needsGrant)) {
      const { owner, kind, name, namespace } = link;
      const key = `${formatId(idOf(owner.value))} ${formatId(link)}`;
      if (seen.has(key) || mayDiffer(owner) || !isKnown(namespaceOf(owner.value))) continue;
      seen.add(key);
      const grants = inventory.ofKind(GRANT).filter((grant) => mayShareNamespace(grant, link));
      if (grants.some(({ maker }) => allows(maker, link)) || inventory.hasUnnamed(GRANT) || mayBeUnseen(link, build))
        continue;
      const from = `${typeOf(owner.value).kind} in "${namespaceOf(owner.value)}"`;
      yield {
        object: owner,
        field: [...link.field.slice(0, -1), 'namespace'],
        message: `no ReferenceGrant lets this name ${kind} "${name}" in namespace "${namespace}", so ${link.effect}; add one there, from ${from}`,
        evidence: formatId(link),
      };
    }
  },
};

/** A Gateway admits routes by its listeners, and not by a grant. */
export function needsGrant({ owner, field, namespace, purpose, isLocal, excerpt }: Link): boolean {
  if (purpose !== 'object' || isLocal || excerpt || field[1] === 'parentRefs') return false;
  const { group, kind } = typeOf(owner.value);
  const isAway = namespace !== ANY_NAMESPACE && namespace !== namespaceOf(owner.value);
  return isAway && group === 'gateway.networking.k8s.io' && /Route$|^Gateway$/.test(kind);
}

/** A policy may generate a grant, and an unknown value may be any. */
function allows(grant: JsonObject, { owner: { value }, kind, name }: Link): boolean {
  if (grant.kind !== GRANT) return true;
  const fits = (entry: unknown, key: string, wanted: string): boolean =>
    mayEqual(stringAt(entry, key) ?? wanted, wanted);
  const isFrom = (entry: unknown): boolean =>
    fits(entry, 'kind', typeOf(value).kind) && fits(entry, 'namespace', namespaceOf(value));
  const isTo = (entry: unknown): boolean => fits(entry, 'kind', kind) && fits(entry, 'name', name);
  return listAt(grant, 'spec', 'from').some(isFrom) && listAt(grant, 'spec', 'to').some(isTo);
}

function mayBeUnseen({ owner, name, namespace }: Link, build: Build): boolean {
  const wanted = { kind: GRANT, name, namespace };
  if (mayBeInFailed(namespace, build) || mayBeMadeByUnchecked(wanted, owner, build)) return true;
  return build.releases.filter(isUncertain).some(({ definition, values }) => {
    const isThere = releaseTargetOf(definition.value).namespace === namespace;
    return /referenceGrant/i.test(JSON.stringify(values.composed)) || (isThere && values.isOpen);
  });
}
