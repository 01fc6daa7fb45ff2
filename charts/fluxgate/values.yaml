image:
  # Build the Dockerfile and push it to a registry that the cluster can reach.
  repository: fluxgate
  # Empty for the chart's appVersion. A digest wins over the tag.
  tag: ''
  digest: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicaCount: 2

# The policy file (docs/policy.md). Pods reload it without a restart. RBAC follows `stamps` and `pinValues`:
# `stamps.pinValues: false` drops all rights on ConfigMaps, and `pinValues.secrets: true` adds those on Secrets.
policy:
  stamps:
    postRenderers: true
    includes: true
    pinValues: true
    images: true
  pinValues:
    secrets: false

webhook:
  # Fail refuses every write to Flux's objects while fluxgate is down.
  failurePolicy: Ignore
  # Refuse, while fluxgate is down, a write that would undo pinned values or an image policy.
  protectOptIns: true
  timeoutSeconds: 5
  # The GitRepository and Kustomization that `flux bootstrap` made. Like fluxgate's namespace, they never fail closed.
  fluxRoot:
    namespace: flux-system
    name: flux-system

tls:
  # selfSigned: fluxgate keeps a CA in a Secret and maintains caBundle.
  # certManager: a Certificate, from `issuerRef` or else from a CA of its own.
  # secret: tls.crt and tls.key from `secretName`, trusted by `caBundle` (PEM) or by `webhookAnnotations`.
  mode: selfSigned
  issuerRef: {}
  secretName: ''
  caBundle: ''
  webhookAnnotations: {}

service:
  port: 443

# For about 5,000 releases; docs/performance.md has the measurements.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 512Mi

podDisruptionBudget:
  enabled: true

serviceMonitor:
  enabled: false
  labels: {}

# Alert rules for the Prometheus Operator (docs/status.md).
prometheusRule:
  enabled: false
  labels: {}
  # The label matchers of fluxgate's series. Empty for the job that `serviceMonitor` makes.
  selector: ''
  # How long each may last before it alerts.
  upgradeOwedFor: 30m
  valuesHeldFor: 2h

# Send Events to Flux's notification-controller too, so that your Alerts carry them (docs/status.md).
events:
  # In a default install of Flux: http://notification-controller.flux-system/
  address: ''
  # A NetworkPolicy in Flux's namespace that lets fluxgate's pods reach the notification-controller.
  networkPolicy:
    enabled: false
    namespace: flux-system

# RBAC subjects who may read fluxgate's Lease, policy and webhook configuration, from which `fluxgate status` tells
# whether it is running. Such as: [{ kind: Group, name: developers }]
statusReaders: []

networkPolicy:
  enabled: false
  # NetworkPolicy peers. An empty list allows any source.
  webhookFrom: []
  metricsFrom: []

# More flags for `fluxgate serve`.
extraArgs: []
podAnnotations: {}
podLabels: {}
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}
