import { defaultPolicy } from '../../src/engine/policy/default.js';
import { judgeObject } from '../../src/engine/run-rules.js';
import { kindOf } from '../../src/flux/kinds.js';
import { nameOf, namespaceOf } from '../../src/flux/metadata.js';
import { describeFinding } from '../../src/model/finding.js';
import { indexRelated } from '../../src/model/related.js';

// Healthy objects, with `spec` and `metadata` laid over them.

const maker =
  (apiVersion, kind, healthy) =>
  (spec = {}, metadata = {}) => ({
    apiVersion,
    kind,
    metadata: { name: 'basket', namespace: 'shop', ...metadata },
    spec: { interval: '10m', ...healthy, ...spec },
  });

const SOURCES = 'source.toolkit.fluxcd.io/v1';
const CHART = { chart: 'basket', sourceRef: { kind: 'HelmRepository', name: 'catalog' } };
export const GIT_CHART = { chart: './charts/basket', sourceRef: { kind: 'GitRepository', name: 'platform' } };

export const release = maker('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { chart: { spec: CHART } });
export const helmChart = maker(SOURCES, 'HelmChart', CHART);
export const helmRepository = maker(SOURCES, 'HelmRepository', { url: 'https://charts.example.com' });
export const gitRepository = maker(SOURCES, 'GitRepository', { url: 'https://git.example.com/acme/platform' });
export const kustomization = maker('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', {
  sourceRef: GIT_CHART.sourceRef,
});
export const flux1Release = maker('helm.fluxcd.io/v1', 'HelmRelease', {
  chart: { repository: 'https://charts.example.com', name: 'basket' },
});

export const ociRepository = maker(SOURCES, 'OCIRepository', { url: 'oci://registry.example.com/charts/basket' });
export const bucket = maker(SOURCES, 'Bucket', { bucketName: 'manifests', endpoint: 'minio.example.com' });

const IMAGES = 'image.toolkit.fluxcd.io/v1';
export const imageRepository = maker(IMAGES, 'ImageRepository', { image: 'registry.example.com/shop/basket' });
export const imagePolicy = maker(IMAGES, 'ImagePolicy', {
  interval: undefined,
  imageRepositoryRef: { name: 'basket' },
  policy: { semver: { range: '1.x' } },
});
export const imageAutomation = maker(IMAGES, 'ImageUpdateAutomation', {
  sourceRef: GIT_CHART.sourceRef,
  git: { commit: { author: { email: 'flux@example.com' } } },
});

export const releaseOfChart = (spec) => release({ chart: { spec: { ...CHART, ...spec } } });

/** A ConfigMap, or with `kind` a Secret, named `settings`. */
export function holder(fields, metadata = {}) {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'settings', namespace: 'shop', ...metadata },
    ...fields,
  };
}

export const valuesFrom = (...entries) => ({
  valuesFrom: entries.map((entry) => ({ kind: 'ConfigMap', name: 'settings', ...entry })),
});

/** A release whose aliases each have a path and a well-formed policy. */
export function mappedRelease(paths, spec = {}) {
  const annotations = Object.entries(paths).flatMap(([alias, path]) => [
    [`path.fluxgate.dev/${alias}`, path],
    [`policy.fluxgate.dev/${alias}`, `shop:${alias}:tag`],
  ]);
  return release(spec, { annotations: Object.fromEntries(annotations) });
}

/** A release with one entry that reads this data. */
export function withData(data, entry = {}) {
  return [release(valuesFrom(entry)), { others: [holder({ data: { 'values.yaml': data } })], fromFile: true }];
}

/**
 * One rule's findings, each as `severity field: message (id)`. The objects are a cluster's; with `fromFile` they are
 * one file's, and those in `apart` are in files of their own.
 */
export function findings(id, object, { oldObject, fromFile, others = [], apart = [], related } = {}) {
  const rule = defaultPolicy.rules.find((known) => known.id === id);
  const kind = kindOf(object);
  if (!rule?.kinds.includes(kind)) throw new Error(`no rule ${id} reviews a ${kind}`);

  const together = (one, other) => !apart.includes(one) && !apart.includes(other);
  related ??= indexRelated([object, ...others, ...apart], { complete: !fromFile, together });
  const request = { kind, namespace: namespaceOf(object), name: nameOf(object), object, oldObject };
  const verdict = judgeObject(
    request,
    { ...defaultPolicy, rules: [rule] },
    { needs: [rule.needs ?? 'object'], related, fromFile },
  );
  if (verdict.failures.length > 0) throw verdict.failures[0].error;
  return verdict.findings.map((finding) => `${finding.severity} ${describeFinding(finding)}`);
}
