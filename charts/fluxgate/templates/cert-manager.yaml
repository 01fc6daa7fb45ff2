{{- if eq .Values.tls.mode "certManager" -}}
{{- $name := include "fluxgate.name" . -}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "fluxgate.metadata" . | nindent 2 }}
spec:
  secretName: {{ $name }}-tls
  dnsNames: [{{ include "fluxgate.host" . }}]
  issuerRef: {{ .Values.tls.issuerRef | default (dict "name" $name) | toJson }}
{{- if not .Values.tls.issuerRef }}
---
# A self-signed leaf would change caBundle at each renewal, before the pods have the new files.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "fluxgate.metadata" . | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-issuer
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-issuer
  namespace: {{ .Release.Namespace | quote }}
spec:
  isCA: true
  commonName: fluxgate CA
  duration: 87600h
  secretName: {{ $name }}-issuer
  issuerRef:
    name: {{ $name }}-root
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
