{{- define "fluxgate.name" -}}
{{- if contains "fluxgate" .Release.Name }}{{ .Release.Name }}{{ else }}{{ .Release.Name }}-fluxgate{{ end }}
{{- end }}

{{- define "fluxgate.host" -}}
{{ include "fluxgate.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "fluxgate.selectorLabels" -}}
app.kubernetes.io/name: fluxgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "fluxgate.labels" -}}
{{ include "fluxgate.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "fluxgate.clusterMetadata" -}}
name: {{ include "fluxgate.name" . }}
labels: {{- include "fluxgate.labels" . | nindent 2 }}
{{- end }}

{{- define "fluxgate.metadata" -}}
{{ include "fluxgate.clusterMetadata" . }}
namespace: {{ .Release.Namespace | quote }}
{{- end }}
