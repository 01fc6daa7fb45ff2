# yaml-language-server: $schema=../../docs/policy.schema.json
customRules:
  - id: registry-allowed
    kinds: [OCIRepository, HelmRepository]
    # Each prefix ends with a slash, or registry.example.com.other.example would pass.
    expression: >-
      ['oci://registry.example.com/', 'https://charts.example.com/'].exists(prefix,
        (object.spec.url + '/').startsWith(prefix))
    message: this registry is not allowed; use registry.example.com or charts.example.com
  - id: image-registry-allowed
    kinds: [ImageRepository]
    expression: object.spec.image.startsWith('registry.example.com/')
    message: this registry is not allowed; use registry.example.com
