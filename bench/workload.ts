import { join } from 'node:path';
import { postRenderersDigest } from '../src/flux/post-renderers.js';
import { admissionReview } from '../test/support/fluxgate.js';
import { helmRelease } from '../test/support/objects.js';

export const TEN_CEL_RULES = ['--policy', join(import.meta.dirname, 'policy.yaml')];

/** Stands once in each patch. The load generator can overwrite it with a counter of the same width. */
export const SERIAL = '#########';

export function sampleRelease(namespace = 'apps', name = 'web', serial = '000000000', spec = {}) {
  const patches = [
    {
      target: { kind: 'Deployment', name: 'web' },
      patch: `- op: add\n  path: /spec/template/metadata/annotations/example.com~1build\n  value: "b${serial}"\n- op: replace\n  path: /spec/replicas\n  value: 3\n`,
    },
    {
      target: { kind: 'Deployment', labelSelector: 'app.kubernetes.io/name=web' },
      patch: `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n      containers:\n        - name: web\n          env:\n            - name: BUILD\n              value: b${serial}\n`,
    },
    { target: { kind: 'Service' }, patch: `[{"op": "add", "path": "/metadata/labels/build", "value": "b${serial}"}]` },
  ];
  const component = (position) => [
    `component${position}`,
    {
      enabled: true,
      image: {
        repository: `registry.example.com/team/component-${position}`,
        tag: '1.4.2',
        pullPolicy: 'IfNotPresent',
      },
      resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
      env: [{ name: 'LOG_LEVEL', value: 'info' }],
    },
  ];
  const values = Object.fromEntries(Array.from({ length: 12 }, (_, position) => component(position)));
  const release = helmRelease(namespace, name, { values, postRenderers: [{ kustomize: { patches } }], ...spec });
  release.metadata.annotations = { 'fluxgate.dev/post-renderers-digest': postRenderersDigest(release) };
  return release;
}

/** About 9 kB: an update of the sample release, to itself or to patches with the serial. */
export function sampleReview({ distinct }) {
  const old = sampleRelease();
  return JSON.stringify(admissionReview(distinct ? sampleRelease('apps', 'web', SERIAL) : old, old));
}
