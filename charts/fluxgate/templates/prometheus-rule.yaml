{{- if .Values.prometheusRule.enabled -}}
{{- $values := .Values.prometheusRule }}
{{- $ours := $values.selector | default (printf "job=%q" (include "fluxgate.name" .)) }}
{{- $namespace := "{{ $labels.namespace }}" -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "fluxgate.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "fluxgate.labels" . | fromYaml) $values.labels | toYaml | nindent 4 }}
spec:
  groups:
    - name: fluxgate
      rules:
        - alert: FluxgateDown
          expr: absent(up{ {{- $ours -}} } == 1)
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: No replica of fluxgate is up.
            description: Writes pass unreviewed, and those that would undo pinned values or images are refused.
        - alert: FluxgateNoLeader
          expr: max(fluxgate_leader{ {{- $ours -}} }) == 0
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: No replica of fluxgate holds the Lease.
            description: Included commits, new images and owed upgrades are not followed. Read the pods' logs.
        - alert: FluxgateUnreachable
          expr: min(fluxgate_webhook_reachable{ {{- $ours -}} }) == 0
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: fluxgate runs, but the API server does not reach its webhook.
            description: Writes pass unreviewed or are refused. Check the NetworkPolicy, the Service and the webhook configurations.
        # A healthy watch hears from the API server every 30 s.
        - alert: FluxgateWatchStale
          expr: time() - max by (kind) (fluxgate_watch_last_contact_timestamp_seconds{ {{- $ours -}} }) > 300
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: fluxgate's watch of {{ "{{ $labels.kind }}" }} objects is stale.
            description: Changes to them go unnoticed. Read the leader's log.
        # fluxgate's own serving certificate lasts a day, and is renewed at half time.
        - alert: FluxgateCertificateExpiring
          expr: |-
            min by (certificate) (fluxgate_certificate_expiry_timestamp_seconds{ {{- $ours }}, certificate="serving"}) - time() < {{ if eq .Values.tls.mode "selfSigned" }}6 * 3600{{ else }}7 * 86400{{ end }}
            or
            min by (certificate) (fluxgate_certificate_expiry_timestamp_seconds{ {{- $ours }}, certificate="ca"}) - time() < 30 * 86400
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: fluxgate's {{ "{{ $labels.certificate }}" }} certificate is near its end.
            description: It should have been renewed by now. Once it expires, the API server cannot call the webhook.
        - alert: FluxgateStampsNotTaking
          expr: sum(increase(fluxgate_reconciler_writes_total{ {{- $ours }}, result=~"unchanged|failed"}[5m])) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: The writes of fluxgate's leader fail or move no stamp.
            description: The API server may not reach the webhook. Read the leader's log.
        - alert: FluxgateUpgradeOwed
          expr: max by (namespace) (fluxgate_upgrades_owed{ {{- $ours -}} }) > 0
          for: {{ $values.upgradeOwedFor }}
          labels: { severity: warning }
          annotations:
            summary: A release in {{ $namespace }} still lacks an upgrade that it is owed.
            description: Run fluxgate status -n {{ $namespace }}
        - alert: FluxgateUpgradeFailed
          expr: max by (namespace) (fluxgate_upgrades_failed{ {{- $ours -}} }) > 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: An upgrade in {{ $namespace }} was given up, though Flux may report Ready.
            description: Run fluxgate status -n {{ $namespace }}
        - alert: FluxgateValuesHeld
          expr: max by (namespace) (fluxgate_values_held_back{ {{- $ours -}} }) > 0
          for: {{ $values.valuesHeldFor }}
          labels: { severity: warning }
          annotations:
            summary: A release in {{ $namespace }} has changed values that are not deployed.
            description: Run fluxgate status -n {{ $namespace }}
{{- end }}
