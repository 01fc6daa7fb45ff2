# Flux would accept this, and then fail at every install and upgrade.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: bad-patch
  namespace: apps
spec:
  interval: 1h
  chartRef: { kind: OCIRepository, name: web }
  postRenderers:
    - kustomize:
        patches:
          - target: { kind: Deployment, name: '*' }
            patch: |
              - op: replace
                path: spec.replicas
                value: 3
---
# A wrong path would set nothing, in silence.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: bad-path
  namespace: apps
  annotations:
    path.fluxgate.dev/migrate: $.spec.values.initContainers[0.image
    policy.fluxgate.dev/migrate: apps:migrate
spec:
  interval: 1h
  chartRef: { kind: OCIRepository, name: web }
  values:
    initContainers:
      - image: registry.example.com/migrate:1.0.0
