apiVersion: v1
kind: Namespace
metadata:
  name: fluxgate-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: fluxgate
  namespace: fluxgate-system
spec:
  interval: 1h
  url: https://git.example.com/platform/fluxgate
  ref: { branch: main }
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: fluxgate
  namespace: fluxgate-system
spec:
  interval: 1h
  chart:
    spec:
      chart: ./charts/fluxgate
      sourceRef: { kind: GitRepository, name: fluxgate }
  values:
    image:
      repository: registry.example.com/fluxgate
