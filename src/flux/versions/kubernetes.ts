import { minorVersionsBetween, nextMinorVersion } from '../../syntax/minor-version.js';
import { type Answer, answerFor, type Lifetime } from './answer.js';

/** The last release that this folder's tables cover. A later one may serve more. */
export const NEWEST_KUBERNETES = '1.36';

/** Oldest first. What all of them refuse, every cluster refuses. */
export const SUPPORTED_KUBERNETES = minorVersionsBetween('1.29', NEWEST_KUBERNETES);

/** The release from which Kubernetes behaves so. */
export const KUBERNETES_SINCE = {
  /** Before, it accepts the StatefulSet and refuses its pods. */
  validatesStatefulSetTemplates: '1.34',
} as const;

export function kubernetesHas(lifetime: Lifetime, kubeVersion: string | undefined): Answer {
  return answerFor(lifetime, kubeVersion, SUPPORTED_KUBERNETES);
}

export function kubernetesDoes(behaviour: keyof typeof KUBERNETES_SINCE, kubeVersion: string | undefined): Answer {
  return kubernetesHas({ since: KUBERNETES_SINCE[behaviour] }, kubeVersion);
}

export function isKubernetesNewerThan(release: string, kubeVersion: string | undefined): Answer {
  return kubernetesHas({ since: nextMinorVersion(release) }, kubeVersion);
}
