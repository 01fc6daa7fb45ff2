resources:
  - ../base
patches:
  # No ConfigMap has this name, so the patch does nothing.
  - target:
      kind: ConfigMap
      name: setings
    patch: |
      - op: add
        path: /data/tier
        value: production
