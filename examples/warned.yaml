# Admitted, but image automation never sees a marker inside a string.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: apps
  namespace: flux-system
spec:
  interval: 1h
  prune: true
  sourceRef: { kind: GitRepository, name: flux-system }
  patches:
    - target: { kind: HelmRelease, name: web }
      patch: |
        - op: add
          path: /spec/values/tag
          value: 1.0.0 # {"$imagepolicy": "flux-system:web:tag"}
