import { byType } from './fields.js';
import type { Row } from './namers.js';

// What objects name in their annotations. To teach fluxgate such a reference, add a row.

/** Commas part several names. */
interface AnnotationRow extends Pick<Row, 'isWeak'> {
  readonly key: string;
  readonly kind: string;
  /** The annotation that may state another kind. */
  readonly kindIn?: string;
  readonly effect: string;
}

const UNISSUED = 'no certificate is issued';
const RELOADER = { effect: 'its edits restart no pod', isWeak: true };

export const annotationRowsOf = byType<readonly AnnotationRow[]>({
  'Ingress Gateway': [
    { key: 'cert-manager.io/cluster-issuer', kind: 'ClusterIssuer', effect: UNISSUED },
    { key: 'cert-manager.io/issuer', kind: 'Issuer', kindIn: 'cert-manager.io/issuer-kind', effect: UNISSUED },
    { key: 'traefik.ingress.kubernetes.io/router.middlewares', kind: 'Middleware', effect: 'Traefik drops the route' },
  ],
  'Deployment StatefulSet DaemonSet': [
    { ...RELOADER, key: 'secret.reloader.stakater.com/reload', kind: 'Secret' },
    { ...RELOADER, key: 'configmap.reloader.stakater.com/reload', kind: 'ConfigMap' },
  ],
});
