# yaml-language-server: $schema=../../docs/policy.schema.json
customRules:
  - id: git-verified
    kinds: [GitRepository]
    expression: >-
      has(object.spec.verify)
    message: commits must be signed; set verify.secretRef to the trusted keys
  # Without a key or an identity, Flux accepts a keyless signature by anybody.
  - id: artifact-verified
    kinds: [OCIRepository]
    expression: >-
      has(object.spec.verify) && (has(object.spec.verify.secretRef) ||
      has(object.spec.verify.matchOIDCIdentity) && size(object.spec.verify.matchOIDCIdentity) > 0)
    message: artifacts must be signed; set verify.secretRef or verify.matchOIDCIdentity
  - id: chart-verified
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.chart) || object.spec.chart.spec.sourceRef.kind != 'HelmRepository' ||
      has(object.spec.chart.spec.verify) && has(object.spec.chart.spec.verify.secretRef)
    message: charts must be signed; set verify.secretRef, or take the chart from an OCIRepository
  # Flux verifies charts only from an OCI registry, and ignores `verify` for any other.
  - id: chart-repository-verifiable
    kinds: [HelmRepository]
    expression: >-
      object.spec.url.startsWith('oci://')
    message: charts from an index cannot be verified; use an OCI registry
