# yaml-language-server: $schema=../../docs/policy.schema.json
# What a tenant can deploy is still decided by the rights of its service account.
customRules:
  - id: tenant-source
    kinds: [Kustomization, ImageUpdateAutomation]
    expression: >-
      !has(object.spec.sourceRef.namespace) ||
      object.spec.sourceRef.namespace == request.namespace
    message: the source is in another namespace; use one in your own
  - id: tenant-chart-source
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.chart) || !has(object.spec.chart.spec.sourceRef.namespace) ||
      object.spec.chart.spec.sourceRef.namespace == request.namespace
    message: the source is in another namespace; use one in your own
  - id: tenant-chart-ref
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.chartRef) || !has(object.spec.chartRef.namespace) ||
      object.spec.chartRef.namespace == request.namespace
    message: the chart is in another namespace; use one in your own
  - id: tenant-image-repository
    kinds: [ImagePolicy]
    expression: >-
      !has(object.spec.imageRepositoryRef.namespace) ||
      object.spec.imageRepositoryRef.namespace == request.namespace
    message: the ImageRepository is in another namespace; use one in your own
  - id: tenant-dependency
    kinds: [HelmRelease, Kustomization]
    expression: >-
      !has(object.spec.dependsOn) ||
      object.spec.dependsOn.all(other, !has(other.namespace) || other.namespace == request.namespace)
    message: a dependency is in another namespace; remove it
  - id: tenant-target
    kinds: [HelmRelease, Kustomization]
    expression: >-
      !has(object.spec.targetNamespace) ||
      object.spec.targetNamespace == request.namespace
    message: this deploys into another namespace; remove targetNamespace
  - id: tenant-storage
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.storageNamespace) ||
      object.spec.storageNamespace == request.namespace
    message: this stores the release in another namespace; remove storageNamespace
  - id: tenant-service-account
    kinds: [HelmRelease, Kustomization]
    expression: >-
      has(object.spec.serviceAccountName) && object.spec.serviceAccountName != ''
    message: without a service account Flux applies this with its own rights; set serviceAccountName
exemptions:
  - namespaces: [flux-system]
    rules:
      - tenant-source
      - tenant-chart-source
      - tenant-chart-ref
      - tenant-image-repository
      - tenant-dependency
      - tenant-target
      - tenant-storage
      - tenant-service-account
    reason: The platform's own objects reach into every namespace.
