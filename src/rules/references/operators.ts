import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { typeOf } from '../../model/applied.js';
import { allObjectsOf, type Build } from '../../model/build.js';
import type { BuiltRelease } from '../../model/release.js';
import { type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { stringsHolding } from '../../syntax/strings.js';
import type { Reference } from '../lookup.js';
import { isBuiltInGroup } from '../patches/built-in-kinds.js';
import { declaredBy } from './declared.js';
import { podTemplateOf } from './fields.js';
import { mayShareNamespace } from './inventory.js';
import { hasWords } from './words.js';

// What may be made at run time, by a controller that has no row.

// These make nothing, or only what their row says.
const PASSIVE_GROUP =
  /(?:fluxcd|external-secrets|cert-manager|traefik|cilium|externaldns\.k8s)\.io$|^(?:bitnami\.com|keda\.sh|volsync\.backube|gateway\.envoyproxy\.io)$/;
const PASSIVE_KIND =
  /(?:Route|Monitor|Rule|Grant|Dashboard|Datasource|Autoscaler|Backup|Policy|Schedule|Class|Definition|Filter)$|^(?:Probe|ScrapeConfig|AlertmanagerConfig|Silence|OnePasswordItem|SopsSecret|VirtualService)$/;
/** What charts and operators make as a matter of course. Other kinds are the author's to write. */
export const COMMON_KIND =
  /^(?:ConfigMap|Secret|PersistentVolumeClaim|Service|ServiceAccount|Deployment|StatefulSet|DaemonSet|HTTPRoute)$/;

/** A custom resource whose operator may make pods, Services and Secrets for it. */
export function isOperated(object: JsonObject): boolean {
  const { group, kind } = typeOf(object);
  const isCustom = kind === 'Gateway' || !isBuiltInGroup(group);
  return isCustom && !PASSIVE_GROUP.test(group) && !PASSIVE_KIND.test(kind);
}

export interface Operated {
  readonly resource: JsonObject;
  /** Empty where an application beside it has the name, since then all is named so. */
  readonly ownName: string;
}

export const operatedIn = oncePer((build: Build): Operated[] => {
  const keyOf = (value: JsonObject): string => `${namespaceOf(value)}/${nameOf(value)}`;
  const values = build.objects.map(({ value }) => value);
  const applications = new Set(
    values.filter((value) => value.kind === 'HelmRelease' || podTemplateOf(value)).map(keyOf),
  );
  const resources = [...allObjectsOf(build).map(({ value }) => value), ...build.outside].filter(isOperated);
  return resources.map((resource) => ({
    resource,
    ownName: applications.has(keyOf(resource)) ? '' : nameOf(resource),
  }));
});

/** An operator names what it makes after its resource or the kind, or as that resource says. */
export function mayBeMadeByOperator(wanted: Reference, build: Build, except?: JsonObject): boolean {
  if (!COMMON_KIND.test(wanted.kind)) return false;
  return operatedIn(build).some(({ resource, ownName }) => {
    if (resource === except || declaredBy(resource).some(({ kind }) => kind === wanted.kind)) return false;
    const isNamedAfter = ownName !== '' && hasWords(wanted.name, ownName);
    // A Gateway's proxy may run beside its controller.
    if (resource.kind === 'Gateway') return isNamedAfter && wanted.kind !== 'Secret';
    const mentions = (name: string): boolean =>
      [...stringsHolding(name, resource.spec)].some(({ text }) => text === name);
    const isBeside = mayShareNamespace({ namespace: namespaceOf(resource) }, wanted);
    if (!isBeside) return mentions(wanted.namespace) && (isNamedAfter || mentions(wanted.name));
    return isNamedAfter || mentions(wanted.name) || tradeOf(resource).some((word) => hasWords(wanted.name, word));
  });
}

/** The words by which its operator is known. */
export function tradeOf(resource: JsonObject): string[] {
  const { group, kind } = typeOf(resource);
  return [kind.toLowerCase(), ...group.split('.').slice(0, -1)].filter((word) => word !== 'k8s');
}

/** Whether the release gives its pods the right to make one. A pod also comes from a workload, or gains a label. */
export function mayCreate({ objects }: BuiltRelease, kind: string): boolean {
  const resources = kind === 'Pod' ? /^(?:pods|deployments|statefulsets|daemonsets|jobs)$/ : undefined;
  const isMeant = (resource: unknown): boolean =>
    resource === '*' || resource === `${kind.toLowerCase()}s` || resources?.test(String(resource)) === true;
  const verbs = kind === 'Pod' ? ['*', 'create', 'patch', 'update'] : ['*', 'create'];
  const allows = (role: JsonObject): boolean =>
    listAt(role, 'rules').some(
      (rule) => listAt(rule, 'resources').some(isMeant) && verbs.some((verb) => listAt(rule, 'verbs').includes(verb)),
    );

  const values = objects.map(({ value }) => value);
  const bindings = values.filter((value) => typeOf(value).kind.endsWith('RoleBinding'));
  return bindings.some((binding) => {
    const name = stringAt(binding, 'roleRef', 'name') ?? '';
    const role = values.find((value) => value.kind === stringAt(binding, 'roleRef', 'kind') && nameOf(value) === name);
    return role ? allows(role) || role.aggregationRule !== undefined : !/^view$|auth-delegator$|-reader$/.test(name);
  });
}
