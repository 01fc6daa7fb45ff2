# Goes beside Flux's own sync manifests. One refused object stops its whole Kustomization, so fluxgate has its own,
# which depends on nothing. Kustomizations with pinned values or image policies should depend on this one.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: fluxgate
  namespace: flux-system
spec:
  interval: 10m
  path: ./fluxgate
  prune: true
  wait: true
  sourceRef: { kind: GitRepository, name: flux-system }
