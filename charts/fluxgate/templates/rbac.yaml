{{- $name := include "fluxgate.name" . }}
{{- $stamps := .Values.policy.stamps }}
{{- $selfSigned := eq .Values.tls.mode "selfSigned" -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "fluxgate.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "fluxgate.clusterMetadata" . | nindent 2 }}
rules:
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [list, watch{{ if has true (values $stamps) }}, patch{{ end }}]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, helmcharts]
    verbs: [list, watch{{ if $stamps.includes }}, get, patch{{ end }}]
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [list, watch{{ if $stamps.images }}, patch{{ end }}]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [ocirepositories, helmrepositories, buckets]
    verbs: [list, watch]
  - apiGroups: [image.toolkit.fluxcd.io]
    resources: [imagerepositories, imagepolicies, imageupdateautomations]
    verbs: [list, watch]
  - apiGroups: [helm.fluxcd.io]
    resources: [helmreleases]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
  {{- if $stamps.images }}
  - apiGroups: [image.toolkit.fluxcd.io]
    resources: [imagepolicies]
    verbs: [get, list, watch]
  {{- end }}
  {{- if $stamps.pinValues }}
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get]
  # Where a chart's version is written, and whether the values that go with it have been applied.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, helmcharts, ocirepositories]
    verbs: [get, list, watch]
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get]
  # To label a pinned release's chart, and to let a new version go when its values are taken.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [helmcharts, helmcharts/status]
    verbs: [patch]
  - apiGroups: ['']
    resources: [configmaps{{ if .Values.policy.pinValues.secrets }}, secrets{{ end }}]
    verbs: [get, list, watch, create, patch, delete]
  {{- end }}
  # The token goes into the first, and caBundle into both.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations{{ if $selfSigned }}, validatingwebhookconfigurations{{ end }}]
    resourceNames: [{{ $name }}]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "fluxgate.metadata" . | nindent 2 }}
rules:
  # RBAC cannot limit `create` by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, update]
  # A dry run of this object shows whether the API server reaches the webhooks. An apply creates by name.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories]
    resourceNames: [{{ $name }}-probe]
    verbs: [create, patch]
  {{- if $selfSigned }}
  - apiGroups: ['']
    resources: [secrets]
    verbs: [create]
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [{{ $name }}-ca]
    verbs: [get, update]
  {{- end }}
{{- range $kind, $metadata := dict "ClusterRole" "fluxgate.clusterMetadata" "Role" "fluxgate.metadata" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- include $metadata $ | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
