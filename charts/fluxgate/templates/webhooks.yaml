{{- $optIns := dict "helm.toolkit.fluxcd.io" (list "helmreleases") "kustomize.toolkit.fluxcd.io" (list "kustomizations") }}
{{- $stamped := merge (dict "source.toolkit.fluxcd.io" (list "gitrepositories" "helmcharts")) $optIns }}
{{- $sources := list "gitrepositories" "helmcharts" "ocirepositories" "helmrepositories" "buckets" }}
{{- $images := list "imagerepositories" "imagepolicies" "imageupdateautomations" }}
{{- $validated := merge (dict "helm.fluxcd.io" (list "helmreleases") "source.toolkit.fluxcd.io" $sources "image.toolkit.fluxcd.io" $images) $optIns }}
{{- $mayFailClosed := include "fluxgate.mayFailClosed" . }}
{{- $allFailClosed := eq .Values.webhook.failurePolicy "Fail" }}
{{- $closed := dict "may-fail-closed" $mayFailClosed }}

{{- /* A write fails closed by an entry that marks it, and one that refuses it if stamping has not taken the mark off. */}}
{{- $mark := dict }}
{{- if $allFailClosed }}
{{- $mark = dict "resources" $stamped "conditions" $closed }}
{{- else if .Values.webhook.protectOptIns }}
{{- $mark = dict "resources" $optIns "conditions" (merge (dict "undoes-opt-in" (include "fluxgate.undoesOptIn" .)) $closed) }}
{{- end -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {{- include "fluxgate.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- if $mark }}
  {{- include "fluxgate.webhook" (merge (dict "root" . "name" "mutate" "path" "/mutate" "failurePolicy" "Fail") $mark) | nindent 2 }}
  {{- end }}
  {{- include "fluxgate.webhook" (dict "root" . "name" "stamp" "failurePolicy" "Ignore" "resources" $stamped) | nindent 2 }}
  {{- if $mark }}
  {{- $conditions := merge (dict "still-marked" "object.metadata.?annotations[?'fluxgate.dev/unstamped'].hasValue()") $mark.conditions }}
  {{- include "fluxgate.webhook" (dict "root" . "name" "unstamped" "path" "/unstamped" "failurePolicy" "Fail" "resources" $mark.resources "conditions" $conditions) | nindent 2 }}
  {{- end }}
  {{- if .Values.policy.stamps.pinValues }}
  {{- $charts := dict "source.toolkit.fluxcd.io" (list "helmcharts/status") }}
  {{- $conditions := dict "may-publish" (include "fluxgate.mayPublish" .) }}
  {{- include "fluxgate.webhook" (dict "root" . "name" "hold" "path" "/hold" "failurePolicy" "Ignore" "resources" $charts "conditions" $conditions) | nindent 2 }}
    objectSelector:
      matchLabels:
        fluxgate.dev/pinned-chart: 'true'
  {{- $fetched := dict "source.toolkit.fluxcd.io" (list "ocirepositories/status") }}
  {{- $conditions = dict "is-for-new-spec" "object.?status.?observedGeneration != oldObject.?status.?observedGeneration" }}
  {{- include "fluxgate.webhook" (dict "root" . "name" "fetched" "failurePolicy" "Ignore" "resources" $fetched "conditions" $conditions) | nindent 2 }}
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {{- include "fluxgate.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- $validate := dict "root" . "path" "/validate" "resources" $validated }}
  {{- if $allFailClosed }}
  {{- $open := dict "never-fails-closed" (printf "!(%s)" $mayFailClosed) }}
  {{- include "fluxgate.webhook" (merge (dict "name" "validate" "failurePolicy" "Fail" "conditions" $closed) $validate) | nindent 2 }}
  {{- include "fluxgate.webhook" (merge (dict "name" "open.validate" "failurePolicy" "Ignore" "conditions" $open) $validate) | nindent 2 }}
  {{- else }}
  {{- include "fluxgate.webhook" (merge (dict "name" "validate" "failurePolicy" "Ignore") $validate) | nindent 2 }}
  {{- end }}
