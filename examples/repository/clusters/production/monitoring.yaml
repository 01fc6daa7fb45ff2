apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: monitoring
  namespace: flux-system
spec:
  interval: 10m
  # This folder was never committed.
  path: ./monitoring
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
