# yaml-language-server: $schema=../../docs/policy.schema.json
customRules:
  - id: image-tag-not-latest
    kinds: [HelmRelease, Kustomization]
    path:
      - $.spec.values.image.tag
      - $.spec.values[*].image.tag
      - $.spec.postRenderers[*].kustomize.images[*].newTag
      - $.spec.images[*].newTag
    notPattern: '^latest$'
    message: the tag "latest" moves without a commit; name a version
  - id: image-not-latest
    kinds: [HelmRelease]
    path:
      - $.spec.values.image
      - $.spec.values[*].image
    notPattern: ':latest$'
    message: the tag "latest" moves without a commit; name a version
