import { labelOf } from '../../flux/metadata.js';
import { typeOf } from '../../model/applied.js';
import type { Build, BuiltObject } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { listAt, stringAt } from '../../syntax/json.js';
import { nearest } from '../../syntax/nearest.js';
import {
  customResourcesIn,
  isOfPlatform,
  objectsHereIn,
  releasesNamedFor,
  showsAllDefinitions,
} from './custom-resources.js';

// Their controllers install other software.
const INSTALLERS = /^(?:operators\.coreos\.com|helm\.cattle\.io|argoproj\.io|pkg\.crossplane\.io)$/;

export const crdMissing: BuildRule = {
  id: 'crd-missing',
  summary: 'A custom resource whose CRD nothing brings',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  isFallback: true,
  *check(build) {
    const reported = new Set<string>();
    for (const [object] of customResourcesIn(build).values()) {
      const { group, kind } = typeOf(object?.value);
      if (!object || build.api.find(group, kind) || reported.has(group) || mayComeUnseen(group, build)) continue;
      const siblings = build.api.kinds.filter((known) => known.group === group).map((known) => known.kind);
      // A whole group that is missing has one cause.
      if (siblings.length === 0) reported.add(group);
      const meant = nearest(kind, siblings);
      const remedy = meant ? `write "${meant}"` : 'add it, or pass it with --with if it exists outside Git';
      const failing = object.rendering ? 'the release' : `its ${typeOf(object.applier.value).kind}`;
      yield {
        object,
        field: ['kind'],
        message: `nothing brings the CRD of ${kind} in ${group}, so ${failing} fails; ${remedy}`,
      };
    }
  },
};

function mayComeUnseen(group: string, build: Build): boolean {
  // Without a root in Git, something else has set the cluster up.
  if (!showsAllDefinitions(build) || !build.kustomizations[0]?.definition) return true;
  if (isOfPlatform(group) || releasesNamedFor(group, build).length > 0) return true;
  if (build.releases.some(({ state, values }) => state !== 'rendered' || values.isOpen)) return true;
  return objectsHereIn(build).some((object) => mayDefine(group, object));
}

/** Many operators install their definitions when they start. */
function mayDefine(group: string, { value }: BuiltObject): boolean {
  const type = typeOf(value);
  if (INSTALLERS.test(type.group)) return true;
  if (type.kind === 'APIService') return stringAt(value, 'spec', 'group') === group;
  if (labelOf(value, 'app.kubernetes.io/part-of') === 'flux') return false;
  if (type.kind === 'ClusterRoleBinding') {
    const isForPods = listAt(value, 'subjects').some((subject) => stringAt(subject, 'kind') === 'ServiceAccount');
    return isForPods && stringAt(value, 'roleRef', 'name') === 'cluster-admin';
  }
  const allows = (rule: unknown, list: string, name: string): boolean =>
    listAt(rule, list).some((one) => one === '*' || one === name);
  const mayCreate = (rule: unknown): boolean =>
    allows(rule, 'apiGroups', 'apiextensions.k8s.io') &&
    allows(rule, 'resources', 'customresourcedefinitions') &&
    allows(rule, 'verbs', 'create');
  return type.kind === 'ClusterRole' && listAt(value, 'rules').some(mayCreate);
}
