{{- $name := include "fluxgate.name" . }}
{{- $selfSigned := eq .Values.tls.mode "selfSigned" -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "fluxgate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {{- include "fluxgate.selectorLabels" . | nindent 6 }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels: {{- merge (include "fluxgate.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "fluxgate.selectorLabels" . | nindent 14 }}
      {{- range $field, $value := pick .Values "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      containers:
        - name: fluxgate
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - serve
            - --name={{ $name }}
            - --policy=/etc/fluxgate/policy/policy.yaml
            - --webhook-token
            {{- if $selfSigned }}
            - --ca-secret={{ $name }}-ca
            - --tls-name={{ include "fluxgate.host" . }}
            {{- else }}
            - --cert-dir=/etc/fluxgate/tls
            {{- end }}
            {{- with .Values.events.address }}
            - {{ print "--events-addr=" . | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - name: webhook
              containerPort: 9443
            - name: metrics
              containerPort: 8081
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: policy, mountPath: /etc/fluxgate/policy, readOnly: true }
            {{- if not $selfSigned }}
            - { name: tls, mountPath: /etc/fluxgate/tls, readOnly: true }
            {{- end }}
      volumes:
        - name: policy
          configMap:
            name: {{ $name }}
        {{- if eq .Values.tls.mode "certManager" }}
        - name: tls
          secret:
            secretName: {{ $name }}-tls
        {{- else if not $selfSigned }}
        - name: tls
          secret:
            secretName: {{ required "tls.mode=secret needs tls.secretName" .Values.tls.secretName }}
        {{- end }}
