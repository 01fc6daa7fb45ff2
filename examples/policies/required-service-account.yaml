# yaml-language-server: $schema=../../docs/policy.schema.json
customRules:
  - id: service-account-required
    kinds: [HelmRelease, Kustomization]
    path: $.spec.serviceAccountName
    required: true
    message: without a service account Flux applies this with its own rights; set serviceAccountName
exemptions:
  - namespaces: [flux-system]
    rules: [service-account-required]
    reason: The platform's own objects need the controller's rights.
