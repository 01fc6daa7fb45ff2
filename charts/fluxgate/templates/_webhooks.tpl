{{- define "fluxgate.webhookMetadata" -}}
{{ include "fluxgate.clusterMetadata" . }}
{{- $annotations := deepCopy .Values.tls.webhookAnnotations }}
{{- if eq .Values.tls.mode "certManager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/%s" .Release.Namespace (include "fluxgate.name" .)) }}
{{- end }}
{{- with $annotations }}
annotations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/*
One entry. Takes root, name, failurePolicy, resources (plurals by group), conditions (CEL by name) and path.
One without a path stamps: the pods write a path with their token. It must fail open, or a writer would be shown that.
*/}}
{{- define "fluxgate.webhook" -}}
{{- $values := .root.Values -}}
- name: {{ .name }}.fluxgate.dev
  admissionReviewVersions: [v1]
  failurePolicy: {{ .failurePolicy }}
  timeoutSeconds: {{ $values.webhook.timeoutSeconds }}
  {{- if not .path }}
  reinvocationPolicy: IfNeeded
  {{- end }}
  {{- /* The only side effect is a snapshot of values. */}}
  sideEffects: {{ if and (ne (.path | default "") "/validate") $values.policy.stamps.pinValues }}NoneOnDryRun{{ else }}None{{ end }}
  clientConfig:
    service:
      name: {{ include "fluxgate.name" .root }}
      namespace: {{ .root.Release.Namespace | quote }}
      port: {{ $values.service.port }}
      {{- with .path }}
      path: {{ . }}
      {{- end }}
    {{- if and (eq $values.tls.mode "secret") $values.tls.caBundle }}
    caBundle: {{ b64enc $values.tls.caBundle }}
    {{- end }}
  rules:
    {{- range $group, $plurals := .resources }}
    - apiGroups: [{{ $group }}]
      apiVersions: ['*']
      resources: {{ toJson $plurals }}
      operations: [CREATE, UPDATE]
      scope: Namespaced
    {{- end }}
  {{- with .conditions }}
  matchConditions:
    {{- range $name, $expression := . }}
    - name: {{ $name }}
      expression: |- {{- $expression | nindent 8 }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* True for a write to a HelmChart's status that may show a new artifact to helm-controller. */}}
{{- define "fluxgate.mayPublish" -}}
object.?status.?artifact.?revision != oldObject.?status.?artifact.?revision ||
object.?status.?observedGeneration != oldObject.?status.?observedGeneration
{{- end }}

{{/*
False for what is needed to repair fluxgate, and for deleting and suspending. Where the rules are enforced, the write
that suspends must do nothing else, since nobody is there to record its faults.
*/}}
{{- define "fluxgate.mayFailClosed" -}}
{{- $root := .Values.webhook.fluxRoot -}}
request.namespace != {{ quote .Release.Namespace }} &&
!(request.namespace == {{ quote $root.namespace }} && object.metadata.?name.orValue('') == {{ quote $root.name }}) &&
(oldObject == null || !(
  has(oldObject.metadata.deletionTimestamp) ||
  (object.?spec.?suspend.orValue(false) == true && oldObject.?spec.?suspend.orValue(false) != true
    {{- if eq .Values.webhook.failurePolicy "Fail" }} && {{- include "fluxgate.changesOnlySuspend" . | nindent 4 }}{{ end }})
))
{{- end }}

{{/* True when the write changes nothing else that a user can set. kubectl's copy and fluxgate's record go with it. */}}
{{- define "fluxgate.changesOnlySuspend" -}}
{{- $new := "object.metadata.?annotations.orValue({})" }}
{{- $old := "oldObject.metadata.?annotations.orValue({})" }}
{{- $along := "['kubectl.kubernetes.io/last-applied-configuration', 'fluxgate.dev/suspension']" -}}
{{- range list "labels" "finalizers" "ownerReferences" -}}
object.metadata.?{{ . }} == oldObject.metadata.?{{ . }} &&
{{ end -}}
{{ $new }}.all(key, key in {{ $along }} || {{ $new }}[?key] == {{ $old }}[?key]) &&
{{ $old }}.all(key, key in {{ $along }} || key in {{ $new }}) &&
object.spec.all(key, key == 'suspend' || object.spec[?key] == oldObject.?spec[?key]) &&
oldObject.?spec.orValue({}).all(key, key == 'suspend' || key in object.spec)
{{- end }}

{{/* True for a write that resumes what fluxgate did not see suspended, and so may hold Git's values in place of its own. */}}
{{- define "fluxgate.resumesUnseen" -}}
(oldObject.?spec.?suspend.orValue(false) == true && object.?spec.?suspend.orValue(false) != true &&
  !oldObject.metadata.?annotations[?'fluxgate.dev/suspension'].hasValue())
{{- end }}

{{/* True when the object has opted in, and is new, resumes unseen or differs from the old one in a field that fluxgate sets. */}}
{{- define "fluxgate.undoesOptIn" -}}
{{- $unseen := printf "oldObject == null || %s" (include "fluxgate.resumesUnseen" .) -}}
has(object.metadata.annotations) && object.metadata.annotations.exists(key,
  {{- if .Values.policy.stamps.pinValues }}
  (request.kind.kind == 'HelmRelease' && key == 'fluxgate.dev/pin-values' && object.metadata.annotations[key] == 'true' &&
    ({{ $unseen }} || object.?spec.?valuesFrom != oldObject.?spec.?valuesFrom)) ||
  {{- end }}
  {{- if .Values.policy.stamps.images }}
  (request.kind.kind == 'HelmRelease' && key.startsWith('path.fluxgate.dev/') &&
    ({{ $unseen }} || (object.metadata.annotations[key].contains('values')
      ? object.?spec.?values != oldObject.?spec.?values
      : object.?spec.?chart.?spec.?version != oldObject.?spec.?chart.?spec.?version))) ||
  (key == 'fluxgate.dev/resolve-markers' && object.metadata.annotations[key] == 'true' &&
    ({{ $unseen }} || object.?spec.?postRenderers != oldObject.?spec.?postRenderers ||
      object.?spec.?patches != oldObject.?spec.?patches)) ||
  {{- end }}
  false)
{{- end }}
