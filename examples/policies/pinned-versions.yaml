# yaml-language-server: $schema=../../docs/policy.schema.json
# The rules are off, except in the namespaces under `overrides`.
customRules:
  - id: chart-version-pinned
    kinds: [HelmRelease]
    severity: 'off'
    # Only a HelmRepository has versions to choose from. A chart from Git is pinned by its source.
    expression: >-
      !has(object.spec.chart) || object.spec.chart.spec.sourceRef.kind != 'HelmRepository' ||
      has(object.spec.chart.spec.version) &&
      object.spec.chart.spec.version.matches('^v?[0-9]+[.][0-9]+[.][0-9]+([-+_][0-9A-Za-z._+-]+)?$')
    message: production takes no range; write one version, such as 1.2.3
  - id: artifact-version-pinned
    kinds: [OCIRepository]
    severity: 'off'
    # Flux takes the first of digest, semver and tag that is set.
    expression: >-
      has(object.spec.ref) && (
      has(object.spec.ref.digest) && object.spec.ref.digest != '' || (
      has(object.spec.ref.semver) && object.spec.ref.semver != ''
      ? object.spec.ref.semver
      : has(object.spec.ref.tag) ? object.spec.ref.tag : ''
      ).matches('^v?[0-9]+[.][0-9]+[.][0-9]+([-+_][0-9A-Za-z._+-]+)?$'))
    message: production takes no range or moving tag; write ref.digest, or a version as ref.tag
  - id: git-version-pinned
    kinds: [GitRepository]
    severity: 'off'
    # Flux takes the first of commit, name, tag, semver and branch that is set.
    expression: >-
      has(object.spec.ref) && (
      has(object.spec.ref.commit) && object.spec.ref.commit != '' || (
      has(object.spec.ref.name) && object.spec.ref.name != ''
      ? object.spec.ref.name.startsWith('refs/tags/')
      : has(object.spec.ref.tag) && object.spec.ref.tag != ''))
    message: production follows no branch or range; write ref.tag or ref.commit
overrides:
  - namespaces: ['*-prod']
    rules:
      chart-version-pinned: deny
      artifact-version-pinned: deny
      git-version-pinned: deny
