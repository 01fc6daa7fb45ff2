# Admitted, with the digest of its post-renderers.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
  namespace: apps
spec:
  interval: 1h
  chart:
    spec:
      chart: web
      sourceRef: { kind: HelmRepository, name: web }
  postRenderers:
    - kustomize:
        patches:
          - target: { kind: Deployment, name: web }
            patch: |
              - op: replace
                path: /spec/replicas
                value: 2
---
# The same release again, so an update: the edited patch also requests one upgrade.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
  namespace: apps
spec:
  interval: 1h
  chart:
    spec:
      chart: web
      sourceRef: { kind: HelmRepository, name: web }
  postRenderers:
    - kustomize:
        patches:
          - target: { kind: Deployment, name: web }
            patch: |
              - op: replace
                path: /spec/replicas
                value: 3
