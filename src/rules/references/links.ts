import { kindOf, splitApiVersion } from '../../flux/kinds.js';
import { namespaceOf } from '../../flux/metadata.js';
import { postBuildOf } from '../../flux/post-build.js';
import { fieldOf, flag, listOf, shape, type ViewOf } from '../../flux/view.js';
import { reference } from '../../flux/views/common.js';
import { asRepository } from '../../flux/views/git-repository.js';
import { asChart } from '../../flux/views/helm-chart.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import type { BuiltObject } from '../../model/build.js';
import type { FieldPath } from '../../syntax/json.js';
import { dependenciesOf } from '../dependencies/dependencies.js';
import type { Reference } from '../lookup.js';
import { builtInKind, isBuiltInGroup } from '../patches/built-in-kinds.js';
import { ANY_NAMESPACE } from './declared.js';
import { hasKubeConfig } from './inventory.js';

export type Purpose = 'source' | 'dependency' | 'values' | 'variables' | 'health' | 'namespace';

/** A field that names another object. */
export interface Link extends Reference {
  readonly purpose: Purpose;
  readonly owner: BuiltObject;
  /** Of the name. */
  readonly field: FieldPath;
  readonly optional?: boolean;
  /** The entry has no field for a namespace. */
  readonly isLocal?: boolean;
}

type Target = Omit<Link, 'owner'>;

const asChecked = shape({ spec: shape({ wait: flag, healthChecks: listOf(reference) }) }).view;

export function linksOf(owner: BuiltObject): Link[] {
  return [...targetsOf(owner)].filter(({ kind, name }) => kind && name).map((target) => ({ ...target, owner }));
}

function* targetsOf(owner: BuiltObject): Iterable<Target> {
  const { value } = owner;
  const kind = kindOf(value);
  const namespace = namespaceOf(value);
  if (!namespace) return;
  yield namespaceAt(['metadata', 'namespace'], namespace);

  const source = (entry: ViewOf<typeof reference>): Target => ({
    purpose: 'source',
    field: fieldOf(entry, 'name'),
    kind: entry.kind ?? '',
    name: entry.name ?? '',
    namespace: entry.namespace || namespace,
  });
  if (kind === 'HelmChart') yield { ...source(asChart(value).spec.sourceRef), namespace, isLocal: true };
  if (kind === 'GitRepository') {
    for (const { repository } of asRepository(value).spec.include) {
      const field = fieldOf(repository, 'name');
      yield { purpose: 'source', field, kind, name: repository.name ?? '', namespace, isLocal: true };
    }
  }
  if (kind === 'HelmRelease' || kind === 'Kustomization') {
    for (const dependency of dependenciesOf({ kind, object: value, fromFile: false })) {
      yield { ...dependency, purpose: 'dependency' };
    }
  }
  if (kind === 'HelmRelease') {
    const { spec } = asRelease(value);
    yield source(spec.chartRef);
    yield source(spec.chart.spec.sourceRef);
    for (const entry of spec.valuesFrom) yield dataSource('values', entry, fieldOf(entry, 'name'), namespace);
    if (!hasKubeConfig(owner)) {
      yield namespaceAt(fieldOf(spec, 'targetNamespace'), spec.targetNamespace);
      yield namespaceAt(fieldOf(spec, 'storageNamespace'), spec.storageNamespace);
    }
  }
  if (kind === 'Kustomization') {
    yield source(asKustomization(value).spec.sourceRef);
    for (const entry of postBuildOf(value).substituteFrom) {
      yield dataSource('variables', entry, fieldOf(entry, 'name'), namespace);
    }
    if (!hasKubeConfig(owner)) yield* healthChecksOf(owner);
  }
}

function namespaceAt(field: FieldPath, name = ''): Target {
  return { purpose: 'namespace', field, kind: 'Namespace', name, namespace: ANY_NAMESPACE };
}

function dataSource(
  purpose: Purpose,
  { kind = '', name = '', optional }: { kind?: string; name?: string; optional?: boolean },
  field: FieldPath,
  namespace: string,
): Target {
  return { purpose, field, kind, name, namespace, optional, isLocal: true };
}

function healthChecksOf({ value }: BuiltObject): Target[] {
  const { wait, healthChecks } = asChecked(value).spec;
  // With `wait`, Flux ignores the list.
  if (wait) return [];
  return healthChecks.map((entry) => {
    const { apiVersion = '', kind = '', name = '', namespace = '' } = entry;
    const { group } = splitApiVersion(apiVersion);
    const builtIn = isBuiltInGroup(group) ? builtInKind(kind) : undefined;
    // kustomize gives a namespace to any custom resource, even to one of a kind that has none.
    const isNamespaced = builtIn ? !builtIn.clusterScoped : namespace !== '' || group.endsWith('.toolkit.fluxcd.io');
    const field = fieldOf(entry, 'name');
    return { purpose: 'health', field, kind, name, namespace: isNamespaced ? namespace : ANY_NAMESPACE };
  });
}
