{{- $optIns := dict "helm.toolkit.fluxcd.io" (list "helmreleases") "kustomize.toolkit.fluxcd.io" (list "kustomizations") }}
{{- $stamped := merge (dict "source.toolkit.fluxcd.io" (list "gitrepositories" "helmcharts")) $optIns }}
{{- $sources := list "gitrepositories" "helmcharts" "ocirepositories" "helmrepositories" "buckets" }}
{{- $images := list "imagerepositories" "imagepolicies" "imageupdateautomations" }}
{{- $validated := merge (dict "helm.fluxcd.io" (list "helmreleases") "source.toolkit.fluxcd.io" $sources "image.toolkit.fluxcd.io" $images) $optIns -}}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {{- include "fluxgate.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- include "fluxgate.webhooks" (dict "root" . "phase" "mutate" "resources" $stamped) | trim | nindent 2 }}
  {{- if and .Values.webhook.protectOptIns (eq .Values.webhook.failurePolicy "Ignore") }}
  {{- /* It comes last: once the entry above has restored the fields of a re-apply, this one no longer matches. */}}
  {{- $conditions := dict "may-fail-closed" (include "fluxgate.mayFailClosed" .) "undoes-opt-in" (include "fluxgate.undoesOptIn" .) }}
  {{- include "fluxgate.webhook" (dict "root" . "phase" "mutate" "name" "opt-ins" "failurePolicy" "Fail" "resources" $optIns "conditions" $conditions) | nindent 2 }}
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {{- include "fluxgate.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- include "fluxgate.webhooks" (dict "root" . "phase" "validate" "resources" $validated) | trim | nindent 2 }}
