{{- $name := include "fluxgate.name" . }}
{{- if .Values.events.address }}
---
# The leader keeps what it has sent and what it owes in a ConfigMap, for the next one.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-alerts
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "fluxgate.labels" . | nindent 4 }}
rules:
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [create]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [{{ $name }}-alerts]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-alerts
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "fluxgate.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}-alerts
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- if .Values.events.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-events
  namespace: {{ .Values.events.networkPolicy.namespace | quote }}
  labels: {{- include "fluxgate.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      app: notification-controller
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 9090, protocol: TCP }]
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
          podSelector:
            matchLabels: {{- include "fluxgate.selectorLabels" . | nindent 14 }}
    # A pod that any policy selects takes nothing else, so this must not cut off Flux's own controllers.
    - ports: [{ port: 9090, protocol: TCP }]
      from: [{ podSelector: {} }]
{{- end }}
