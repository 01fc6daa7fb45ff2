import { contentOf, type View } from '../flux/view.js';
import { asBucket } from '../flux/views/bucket.js';
import { asFlux1Release } from '../flux/views/flux1-release.js';
import { asRepository } from '../flux/views/git-repository.js';
import { asChart, type ChartSpec } from '../flux/views/helm-chart.js';
import { asRelease } from '../flux/views/helm-release.js';
import { asHelmRepository } from '../flux/views/helm-repository.js';
import { asImageAutomation } from '../flux/views/image-automation.js';
import { asImagePolicy } from '../flux/views/image-policy.js';
import { asImageRepository } from '../flux/views/image-repository.js';
import { asKustomization } from '../flux/views/kustomization.js';
import { asOciRepository } from '../flux/views/oci-repository.js';
import type { AnySubject, Subject } from '../model/subject.js';

// What a manifest in a file may still become: an overlay completes it, and Flux substitutes its variables.

/** Whether the object lacks what Flux cannot do without, so that its other gaps prove nothing either. */
export function isFragment({ kind, object, fromFile }: Pick<AnySubject, 'kind' | 'object' | 'fromFile'>): boolean {
  if (!fromFile || !kind) return false;
  switch (kind) {
    case 'HelmRelease': {
      const { chartRef, chart } = asRelease(object).spec;
      return lacks(chartRef, 'name') && lacksChart(chart.spec);
    }
    case 'Flux1HelmRelease':
      return lacks(asFlux1Release(object).spec.chart, 'git') && lacks(asFlux1Release(object).spec.chart, 'repository');
    case 'HelmChart':
      return lacksChart(asChart(object).spec);
    case 'GitRepository':
      return lacks(asRepository(object).spec, 'url') || lacks(asRepository(object).spec, 'interval');
    case 'Kustomization':
      return lacks(asKustomization(object).spec.sourceRef, 'name');
    case 'OCIRepository':
      return lacks(asOciRepository(object).spec, 'url') || lacks(asOciRepository(object).spec, 'interval');
    case 'HelmRepository':
      return lacks(asHelmRepository(object).spec, 'url');
    case 'Bucket':
      return lacks(asBucket(object).spec, 'endpoint') || lacks(asBucket(object).spec, 'bucketName');
    case 'ImageRepository':
      return lacks(asImageRepository(object).spec, 'image') || lacks(asImageRepository(object).spec, 'interval');
    case 'ImagePolicy':
      return (
        lacks(asImagePolicy(object).spec.imageRepositoryRef, 'name') || lacks(asImagePolicy(object).spec, 'policy')
      );
    case 'ImageUpdateAutomation':
      return lacks(asImageAutomation(object).spec.sourceRef, 'name');
  }
}

const lacks = <Of extends View>(view: Of, key: keyof Of & string): boolean => contentOf(view, key) === undefined;
const lacksChart = (spec: ChartSpec): boolean => lacks(spec, 'chart') || lacks(spec.sourceRef, 'name');

export function mayBeSubstituted({ fromFile }: Pick<Subject, 'fromFile'>, value: unknown): boolean {
  return fromFile === true && typeof value === 'string' && /\$[{$]/.test(value);
}

/** A word in capitals, in a file: one of kustomize's replacements may still take its place. */
export function isPlaceholder({ fromFile }: Pick<Subject, 'fromFile'>, text: string): boolean {
  return fromFile === true && /^[_<]*[A-Z][A-Z_-]+[_>]*$/.test(text);
}

// Far above any name, path or URL in use. It bounds the work on a field, and the message that quotes it.
const MAX_LENGTH = 2048;

/** A short text, unless it may still change. */
export function settled(subject: Pick<Subject, 'fromFile'>, text: string | undefined): string | undefined {
  return text === undefined || text.length > MAX_LENGTH || mayBeSubstituted(subject, text) ? undefined : text;
}
