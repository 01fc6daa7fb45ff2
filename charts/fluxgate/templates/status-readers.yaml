{{- if .Values.statusReaders }}
{{- $name := include "fluxgate.name" . }}
{{- range $kind := list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}-status
  labels: {{- include "fluxgate.labels" $ | nindent 4 }}
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
rules:
  {{- if eq $kind "Role" }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [{{ $name }}]
    verbs: [get]
  {{- else }}
  - apiGroups: [admissionregistration.k8s.io]
    {{- /* The mutating one holds the webhook's token. */}}
    resources: [validatingwebhookconfigurations]
    {{- /* `status` asks for the default name, and has to list to find any other. */}}
    {{- if eq $name "fluxgate" }}
    resourceNames: [fluxgate]
    verbs: [get]
    {{- else }}
    verbs: [list]
    {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}-status
  labels: {{- include "fluxgate.labels" $ | nindent 4 }}
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}-status
subjects: {{- toYaml $.Values.statusReaders | nindent 2 }}
{{- end }}
{{- end }}
