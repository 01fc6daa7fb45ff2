import { buildRepository, checkRepository } from './repository.js';
import { object } from './small-fleet.js';

// Short ways to write a repository with one chart in `app/` and its release.

export const RELEASE_FILE = 'clusters/prod/release.yaml';
export const CHECKOUT = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };

/** A template of a ConfigMap, with these lines as its data. */
export const configMapOf = (lines, name = '{{ .Release.Name }}', metadata = '') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${metadata}data:\n${lines.map((line) => `  ${line}\n`).join('')}`;

export const hookOf = (name, event = 'pre-install,pre-upgrade') =>
  configMapOf(['a: b'], name, `  annotations:\n    helm.sh/hook: ${event}\n`);

export const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: { app: {{ .Values.selector | default "app" }} }
  template:
    metadata:
      labels: { app: {{ .Values.selector | default "app" }} }
    spec:
      containers:
        - name: app
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          resources: {{ toJson .Values.resources }}
          {{- with .Values.env }}
          env: {{ toJson . }}
          {{- end }}
`;
export const DEFAULTS = {
  replicaCount: 1,
  image: { repository: 'example.com/app', tag: '1.0' },
  resources: {},
  env: [],
};

/** By default it renders one Deployment. `templates` replace that, and `files` are the chart's others. */
export function chart(
  { templates = { 'deployment.yaml': DEPLOYMENT }, values = DEFAULTS, files, ...metadata } = {},
  folder = 'app',
) {
  const all = {
    'Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0', ...metadata },
    'values.yaml': values,
    ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`templates/${name}`, text])),
    ...files,
  };
  const textOf = (path, content) =>
    path.endsWith('.json') && typeof content !== 'string' ? JSON.stringify(content) : content;
  return Object.fromEntries(Object.entries(all).map(([path, content]) => [`${folder}/${path}`, textOf(path, content)]));
}

export const fromChart = (spec) => ({ chart: { spec: { chart: './app', sourceRef: CHECKOUT, ...spec } } });

export function releaseOf(spec = {}, name = 'basket', metadata = {}) {
  const whole = { interval: '1h', ...(spec.chartRef ? {} : fromChart()), ...spec };
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, { spec: whole }, metadata);
}

export const helmRepository = (spec, name = 'charts', metadata = {}) =>
  object('source.toolkit.fluxcd.io/v1', 'HelmRepository', name, { spec: { interval: '1h', ...spec } }, metadata);

export const fromRepository = (version, spec) =>
  fromChart({ chart: 'app', version, sourceRef: { kind: 'HelmRepository', name: 'charts' }, ...spec });

export const patching = (target, ...operations) => ({
  kustomize: {
    patches: [{ target, patch: operations.map((operation) => `- ${JSON.stringify(operation)}\n`).join('') }],
  },
});

export const withRelease = (spec, ofChart, ...others) => ({
  ...chart(ofChart),
  [RELEASE_FILE]: [releaseOf(spec), ...others],
});

/** All findings, each as `SEVERITY RULE: MESSAGE @ THE LINE THAT IT POINTS AT`, and then all that is unchecked. */
export async function verdictOn(files, flags = {}) {
  const { findings, unchecked, lineOf } = await checkRepository(files, { fluxVersion: '2.9', ...flags });
  const ofReleases = unchecked.filter(({ kind }) => kind === 'HelmRelease');
  return [
    ...findings.map((finding) => `${finding.severity} ${finding.rule}: ${finding.message} @ ${lineOf(finding)}`),
    ...ofReleases.map(({ name, reason }) => `unchecked ${name}: ${reason}`),
  ];
}

/** The objects that all charts render. */
export async function rendered(files, flags = {}) {
  const { releases } = await buildRepository(files, { fluxVersion: '2.9', ...flags });
  return releases.flatMap(({ objects }) => objects.map(({ value }) => value));
}
