{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "fluxgate.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "fluxgate.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "fluxgate.selectorLabels" . | nindent 6 }}
  endpoints:
    # The `namespace` label is the reported object's, not the pod's.
    - port: metrics
      honorLabels: true
{{- end }}
