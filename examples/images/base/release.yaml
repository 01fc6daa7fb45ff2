apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  interval: 1h
  chart:
    spec:
      chart: shop
      version: 1.0.0
      sourceRef: { kind: HelmRepository, name: shop }
  values:
    image:
      repository: registry.example.com/shop
      tag: 1.0.0
