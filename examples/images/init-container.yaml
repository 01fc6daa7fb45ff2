# The image of one init container, picked by name, follows the ImagePolicy apps/migrate.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
  namespace: apps
  annotations:
    path.fluxgate.dev/migrate: $.spec.values.server.initContainers[?(@.name=='migrate')].image
    policy.fluxgate.dev/migrate: apps:migrate
spec:
  interval: 1h
  chart:
    spec:
      chart: shop
      sourceRef: { kind: HelmRepository, name: shop }
  values:
    server:
      initContainers:
        - name: wait-for-database
          image: busybox:1.36
        - name: migrate
          image: registry.example.com/migrate:1.0.0
