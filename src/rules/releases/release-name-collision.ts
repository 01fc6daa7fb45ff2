import { isDeleting, nameOf, namespaceOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { fieldOf } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { RelatedRule } from '../../model/rule.js';
import type { JsonObject } from '../../syntax/json.js';
import { indexBy } from '../lookup.js';
import { isFragment } from '../unfinished.js';

export const releaseNameCollision: RelatedRule = {
  id: 'release-name-collision',
  summary: 'Two HelmReleases manage one Helm release',
  severity: 'warn',
  kinds: ['HelmRelease'],
  needs: 'related',
  *check(subject) {
    const { object, related } = subject;
    if (isFragment(subject)) return;
    const isRival = (other: JsonObject): boolean =>
      fullName(other) !== fullName(object) &&
      !isDeleting(other) &&
      !isFragment({ ...subject, object: other }) &&
      related.together(object, other);

    const [storage, resources] = claimsOf(object).map((claim) =>
      byClaim(related.all('HelmRelease'), claim).find(isRival),
    );
    const rival = storage ?? resources;
    if (!rival) return;
    const clash = storage ? 'in the same storage namespace' : 'of the same chart in the same target namespace';
    yield {
      field: fieldOf(asRelease(object).spec, 'releaseName'),
      message: `HelmRelease ${fullName(rival)} also has release "${releaseTargetOf(object).name}" ${clash}; give each its own name`,
    };
  },
};

const byClaim = indexBy(claimsOf);

/** Helm's record of the release, then the objects that it renders. */
function claimsOf(object: JsonObject): string[] {
  const { chart, chartRef, kubeConfig, storageNamespace, targetNamespace } = asRelease(object).spec;
  const namespace = namespaceOf(object);
  const release = [kubeConfig ? [namespace, kubeConfig] : 'local', releaseTargetOf(object).name];
  const chartName = chart.spec.chart || chartRef.name || undefined;
  return [
    JSON.stringify(['storage', release, storageNamespace || namespace]),
    JSON.stringify(['resources', release, targetNamespace || namespace, chartName]),
  ];
}

function fullName(object: JsonObject): string {
  return [namespaceOf(object), nameOf(object)].filter(Boolean).join('/');
}
