import { isDeleting, nameOf, namespaceOf } from '../../flux/metadata.js';
import type { RelatedRule } from '../../model/rule.js';
import { type JsonObject, stringAt, valueAt } from '../../syntax/json.js';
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
      field: ['spec', 'releaseName'],
      message: `HelmRelease ${fullName(rival)} also has release "${releaseNameOf(object)}" ${clash}; give each its own name`,
    };
  },
};

const byClaim = indexBy(claimsOf);

/** Helm's record of the release, then the objects that it renders. */
function claimsOf(object: JsonObject): string[] {
  const spec = (...path: string[]): string | undefined => stringAt(object, 'spec', ...path) || undefined;
  const namespace = namespaceOf(object);
  const kubeConfig = valueAt(object, 'spec', 'kubeConfig');
  const release = [kubeConfig ? [namespace, kubeConfig] : 'local', releaseNameOf(object)];
  const chart = spec('chart', 'spec', 'chart') ?? spec('chartRef', 'name');
  return [
    JSON.stringify(['storage', release, spec('storageNamespace') ?? namespace]),
    JSON.stringify(['resources', release, spec('targetNamespace') ?? namespace, chart]),
  ];
}

function releaseNameOf(object: JsonObject): string {
  const target = stringAt(object, 'spec', 'targetNamespace');
  return stringAt(object, 'spec', 'releaseName') || (target ? `${target}-${nameOf(object)}` : nameOf(object));
}

function fullName(object: JsonObject): string {
  return [namespaceOf(object), nameOf(object)].filter(Boolean).join('/');
}
