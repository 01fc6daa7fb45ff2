# Ten CEL rules, all of which run on the sample release to their end and pass.
customRules:
  - id: least-interval
    kinds: [HelmRelease, HelmChart, GitRepository, OCIRepository]
    expression: >-
      duration(object.spec.interval) >= duration('5m')
  - id: own-source
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.chart) || !has(object.spec.chart.spec.sourceRef.namespace) ||
      object.spec.chart.spec.sourceRef.namespace == request.namespace
  - id: own-target
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.targetNamespace) || object.spec.targetNamespace == request.namespace
  - id: own-dependencies
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.dependsOn) || object.spec.dependsOn.all(other, !has(other.namespace))
  - id: source-kind
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.chart) || object.spec.chart.spec.sourceRef.kind in ['HelmRepository', 'GitRepository']
  - id: plain-name
    kinds: [HelmRelease, GitRepository, OCIRepository]
    expression: >-
      object.metadata.name.matches('^[a-z][a-z0-9-]{1,40}$')
  - id: patches-targeted
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.postRenderers) || object.spec.postRenderers.all(renderer,
      renderer.kustomize.patches.all(patch, patch.target.kind != 'Secret'))
  - id: image-registry
    kinds: [HelmRelease]
    expression: >-
      object.spec.values.component0.image.repository.startsWith('registry.example.com/')
  - id: release-name-fixed
    kinds: [HelmRelease]
    expression: >-
      oldObject == null || has(object.spec.releaseName) == has(oldObject.spec.releaseName)
  - id: no-remote-cluster
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.kubeConfig) || 'platform' in request.userInfo.groups
