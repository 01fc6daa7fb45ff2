import { helmRepository, releaseOf } from '../test/support/charts.js';
import { gitRepository } from '../test/support/objects.js';
import { applying } from '../test/support/repository.js';

// A chart of the usual kind: helpers, a workload with what goes around it, parts that are off, and a test hook.

const HELPERS = `{{- define "app.name" -}}
{{- default .Release.Name .Values.fullnameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}
{{- define "app.selector" -}}
app.kubernetes.io/name: {{ include "app.name" . }}
{{- end }}
{{- define "app.metadata" -}}
name: {{ include "app.name" . }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "app.selector" . | nindent 2 }}
  helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}
`;

const template = (apiVersion, kind, rest, condition = 'true') => `{{- if ${condition} }}
apiVersion: ${apiVersion}
kind: ${kind}
metadata:
  {{- include "app.metadata" . | nindent 2 }}
${rest}
{{- end }}
`;

const DEPLOYMENT = `spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- include "app.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "app.selector" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "app.name" . }}
      containers:
        - name: app
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          ports:
            - { name: http, containerPort: {{ .Values.service.port }} }
          env:
            {{- range $name, $value := .Values.env }}
            - { name: {{ $name }}, value: {{ quote $value }} }
            {{- end }}
          livenessProbe:
            httpGet: { path: /healthz, port: http }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
          resources:
            {{- toYaml .Values.resources | nindent 12 }}`;

const SERVICE = `spec:
  selector:
    {{- include "app.selector" . | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }`;

const INGRESS = `spec:
  rules:
    {{- range .Values.ingress.hosts }}
    - host: {{ quote . }}
    {{- end }}`;

const AUTOSCALER = `spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "app.name" . }} }
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}`;

const TEST = `  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  containers:
    - { name: test, image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}" }`;

export const CHART = {
  'app/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
  'app/values.yaml': {
    fullnameOverride: '',
    replicaCount: 1,
    image: { repository: 'registry.example.com/app', tag: 'v1' },
    service: { port: 8080 },
    env: {},
    resources: {},
    ingress: { hosts: [] },
    autoscaling: { enabled: false, maxReplicas: 5 },
  },
  'app/templates/_helpers.tpl': HELPERS,
  'app/templates/account.yaml': template('v1', 'ServiceAccount', ''),
  'app/templates/deployment.yaml': template('apps/v1', 'Deployment', DEPLOYMENT),
  'app/templates/service.yaml': template('v1', 'Service', SERVICE),
  'app/templates/ingress.yaml': template('networking.k8s.io/v1', 'Ingress', INGRESS, '.Values.ingress.hosts'),
  'app/templates/autoscaler.yaml': template(
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    AUTOSCALER,
    '.Values.autoscaling.enabled',
  ),
  'app/templates/test.yaml': template('v1', 'Pod', TEST),
};

/** Every release differs, so that no cache can help a first run. */
export function releaseFile(index, replicaCount = 2) {
  const name = `app-${index}`;
  const values = {
    replicaCount,
    env: { NAME: name },
    resources: { requests: { cpu: '10m' } },
    ingress: { hosts: [`${name}.example.com`] },
  };
  const chart = { spec: { chart: 'app', version: '1.0.0', sourceRef: { kind: 'HelmRepository', name: 'charts' } } };
  return { [`apps/${name}/release.yaml`]: releaseOf({ chart, values }, name) };
}

/** Each release has a Kustomization of its own, as in most public repositories. */
function appFiles(index) {
  const name = `app-${index}`;
  return {
    [`cluster/${name}.yaml`]: applying(name, `./apps/${name}`),
    [`apps/${name}/kustomization.yaml`]: { resources: ['release.yaml'] },
    ...releaseFile(index),
  };
}

/** The peers fetch every source that they see, so both are on loopback. */
export function fleetFiles(releases, { chartsUrl, gitUrl }) {
  return {
    'cluster/sync.yaml': [
      gitRepository('flux-system', 'flux-system', { url: gitUrl }),
      applying('flux-system', './cluster'),
    ],
    'cluster/charts.yaml': helmRepository({ url: chartsUrl }),
    ...Object.assign({}, ...Array.from({ length: releases }, (_, index) => appFiles(index))),
  };
}
