import { anything, fieldOf, listOf, map, number, shape, text } from '../../../flux/view.js';
import type { JsonObject } from '../../../syntax/json.js';
import type { Conflict } from './conflict.js';

const asBudget = shape({ spec: shape({ minAvailable: anything, maxUnavailable: anything }) }).view;
const asScaler = shape({ spec: shape({ minReplicas: number, maxReplicas: number }) }).view;
const asClaim = shape({ spec: shape({ accessModes: listOf(text), resources: shape({ requests: map }) }) }).view;
const asSecret = shape({ type: text, data: map, stringData: map }).view;
const asBinding = shape({
  roleRef: shape({ kind: text }),
  subjects: listOf(shape({ kind: text, namespace: text })),
}).view;
const texts = listOf(text);
const asRole = shape({ rules: listOf(shape({ apiGroups: texts, resources: texts, nonResourceURLs: texts })) }).view;

const KEYS_OF_TYPE = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
]);

export function* inBudget(object: JsonObject): Iterable<Conflict> {
  const { spec } = asBudget(object);
  if (spec.minAvailable === undefined || spec.maxUnavailable === undefined) return;
  yield {
    field: fieldOf(spec, 'maxUnavailable'),
    message: 'a budget takes minAvailable or maxUnavailable, not both; set one to null',
    restsOn: [fieldOf(spec, 'minAvailable')],
  };
}

export function* inScaler(object: JsonObject): Iterable<Conflict> {
  const { spec } = asScaler(object);
  if ((spec.minReplicas ?? 0) <= (spec.maxReplicas ?? Infinity)) return;
  yield { field: fieldOf(spec, 'minReplicas'), message: 'it is above maxReplicas; lower it, or raise that' };
}

export function* inClaim(object: JsonObject): Iterable<Conflict> {
  const { spec } = asClaim(object);
  if (spec.accessModes.length === 0) yield { field: fieldOf(spec), message: 'a claim needs accessModes' };
  if (spec.resources.requests?.storage === undefined) {
    yield { field: fieldOf(spec), message: 'a claim needs resources.requests.storage' };
  }
}

export function* inSecret(object: JsonObject): Iterable<Conflict> {
  const secret = asSecret(object);
  const keys = Object.keys({ ...secret.data, ...secret.stringData });
  const missing = KEYS_OF_TYPE.get(secret.type ?? '')?.filter((key) => !keys.includes(key)) ?? [];
  if (missing.length === 0) return;
  yield {
    field: fieldOf(secret, 'type'),
    message: `a Secret of this type needs the key ${missing.join(' and ')}`,
    restsOn: [fieldOf(secret, 'data'), fieldOf(secret, 'stringData')],
  };
}

export function* inClusterBinding(object: JsonObject): Iterable<Conflict> {
  const { roleRef, subjects } = asBinding(object);
  if (roleRef.kind === 'Role') {
    yield { field: fieldOf(roleRef, 'kind'), message: 'a ClusterRoleBinding takes only a ClusterRole' };
  }
  for (const subject of subjects) {
    if (subject.kind !== 'ServiceAccount' || subject.namespace) continue;
    yield { field: fieldOf(subject), message: 'a ServiceAccount needs its namespace in a ClusterRoleBinding' };
  }
}

/** A Role or a ClusterRole. */
export function* inRole(object: JsonObject): Iterable<Conflict> {
  for (const rule of asRole(object).rules.filter(({ nonResourceURLs }) => nonResourceURLs.length === 0)) {
    if (rule.apiGroups.length === 0)
      yield { field: fieldOf(rule), message: 'a rule needs apiGroups; the core group is ""' };
    else if (rule.resources.length === 0) yield { field: fieldOf(rule), message: 'a rule needs resources' };
  }
}
