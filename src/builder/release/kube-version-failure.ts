import { asRelease } from '../../flux/views/helm-release.js';
import type { BuiltObject } from '../../model/build.js';
import type { FoundChart } from '../charts/find-chart.js';
import { kubeVersionFor } from '../helm/kube-version.js';
import { CannotCheck, DoesNotRender } from '../stop.js';

/** For a chart whose `kubeVersion` the given version does not meet. */
export function unmetKubeVersion(definition: BuiltObject, found: FoundChart, given: string | undefined): Error {
  const { name, version, kubeVersion, files } = found.original;
  const wanted = `${name} ${version} needs Kubernetes "${kubeVersion}"`;
  if (given === undefined) return new CannotCheck('cluster', `${wanted}; pass --kube-version`);

  // Flux takes a chart in the repository as it is, whatever version the release asks for.
  const file = files.get('Chart.yaml');
  const at = file && !file.fetchedFrom ? { file, field: ['kubeVersion'] } : undefined;
  const lacksSuffix = given.includes('-') && kubeVersionFor(kubeVersion, given.replace(/-.*/, ''));
  const otherwise = at ? 'widen the range if the chart works there' : 'choose another version of the chart';
  const advice = lacksSuffix
    ? 'a vendor\'s suffix counts as a prerelease, so the chart must write "-0" after its bound'
    : otherwise;
  const hasChartRef = Boolean(asRelease(definition.value).spec.chartRef.name);
  const field = hasChartRef ? ['spec', 'chartRef'] : ['spec', 'chart', 'spec', 'version'];
  const message = `${wanted}, and this is ${given}; ${advice}`;
  return new DoesNotRender([{ object: definition, field, at, cause: 'chart-kube-version', message }]);
}
