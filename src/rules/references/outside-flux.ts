import { posix } from 'node:path';
import { nameOf } from '../../flux/metadata.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { Build } from '../../model/build.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { inventoryOf } from './inventory.js';

// Signs, in the repository, that something besides Flux shapes the cluster.

/** Charts whose name does not tell their API group. */
const CHARTS_BY_GROUP: Readonly<Record<string, readonly string[]>> = {
  'monitoring.coreos.com': ['kube-prometheus-stack', 'prometheus-operator', 'prometheus-operator-crds'],
  'postgresql.cnpg.io': ['cloudnative-pg'],
  'bitnami.com': ['sealed-secrets'],
  'ceph.rook.io': ['rook-ceph'],
  'networking.istio.io': ['base', 'istio-base'],
};

/** Goes by names: `cert-manager` brings `cert-manager.io`, and `grafana-operator` brings `grafana.integreatly.org`. */
export function chartsBringing(group: string): string[] {
  const labels = group.split('.');
  const project = labels.at(-2) ?? '';
  const roles = ['operator', 'controller', 'crds', 'crd'];
  const makers = roles.flatMap((role) => [`${project}-${role}`, `${labels[0]}-${role}`]);
  return [project, ...makers, ...(CHARTS_BY_GROUP[group] ?? [])];
}

/** The names under which a release's chart may be known. */
export function chartNamesOf(release: JsonObject): string[] {
  const { chart, chartRef } = asRelease(release).spec;
  return [nameOf(release), posix.basename(chart.spec.chart ?? ''), chartRef.name ?? ''];
}

function hasChart(build: Build, pattern: RegExp): boolean {
  return inventoryOf(build).releases.some(({ value }) => chartNamesOf(value).some((name) => pattern.test(name)));
}

/** Flux itself comes from a chart, so something runs Helm before Flux does, and often installs CRDs too. */
export const isBootstrappedByHelm = oncePer(
  (build: Build): boolean =>
    hasChart(build, /^flux(?:2|-instance)$/) || inventoryOf(build).named('HelmRelease', 'flux-instance').length > 0,
);

// What must run before Flux, or holds a Secret that does.
const BOOTSTRAP_NAMESPACES = ['cert-manager', 'cilium', 'external-secrets', 'rook-ceph'];

export function mayComeFromBootstrap(namespace: string, build: Build): boolean {
  return BOOTSTRAP_NAMESPACES.includes(namespace) && isBootstrappedByHelm(build);
}

/** An admission webhook or policy may add variables to the Kustomizations. */
export const mayInjectVariables = oncePer(
  (build: Build): boolean =>
    hasChart(build, /kustomize-mutating-webhook/) || build.objects.some(({ value }) => mutates(value)),
);

function mutates(object: JsonObject): boolean {
  if (object.kind === 'MutatingWebhookConfiguration') {
    return !nameOf(object).includes('fluxgate') && JSON.stringify(object).includes('"kustomizations"');
  }
  const isPolicy = typeof object.kind === 'string' && /Policy$|^Assign$/.test(object.kind);
  return isPolicy && JSON.stringify(object).includes('postBuild');
}
