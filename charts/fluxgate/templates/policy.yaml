apiVersion: v1
kind: ConfigMap
metadata: {{- include "fluxgate.metadata" . | nindent 2 }}
data:
  policy.yaml: | {{- toYaml .Values.policy | nindent 4 }}
