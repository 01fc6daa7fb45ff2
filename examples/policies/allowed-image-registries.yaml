# yaml-language-server: $schema=../../docs/policy.schema.json
# Judges what Flux builds and the charts render, in `fluxgate check --build` and `fluxgate diff`.
customRules:
  - id: pod-image-allowed
    kinds: [Pod, Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController, Job, CronJob]
    path:
      - $.spec.containers[*].image
      - $.spec.initContainers[*].image
      - $.spec.volumes[*].image.reference
      - $.spec.template.spec.containers[*].image
      - $.spec.template.spec.initContainers[*].image
      - $.spec.template.spec.volumes[*].image.reference
      - $.spec.jobTemplate.spec.template.spec.containers[*].image
      - $.spec.jobTemplate.spec.template.spec.initContainers[*].image
      - $.spec.jobTemplate.spec.template.spec.volumes[*].image.reference
    # Each prefix ends with a slash, or registry.example.com.other.example would pass.
    pattern: '^(registry\.example\.com|ghcr\.io/fluxcd)/'
    message: this registry is not allowed; use registry.example.com
