resources:
  - namespace.yaml
  - settings.yaml
