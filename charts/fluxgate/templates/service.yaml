apiVersion: v1
kind: Service
metadata: {{- include "fluxgate.metadata" . | nindent 2 }}
spec:
  selector: {{- include "fluxgate.selectorLabels" . | nindent 4 }}
  ports:
    - name: webhook
      port: {{ .Values.service.port }}
      targetPort: webhook
    - name: metrics
      port: 8081
      targetPort: metrics
