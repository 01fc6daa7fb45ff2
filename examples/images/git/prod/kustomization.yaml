# Git is the record: Flux's image automation commits to the two markers, and kustomize copies them into the release.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: prod
resources:
  - ../../base
commonAnnotations:
  versions.example.com/chart: '2.0.0' # {"$imagepolicy": "flux-system:shop-chart-prod:tag"}
  versions.example.com/image: '1.9' # {"$imagepolicy": "flux-system:shop-prod:tag"}
replacements:
  - source: { kind: HelmRelease, name: shop, fieldPath: 'metadata.annotations.[versions.example.com/chart]' }
    targets:
      - select: { kind: HelmRelease, name: shop }
        fieldPaths: [spec.chart.spec.version]
  - source: { kind: HelmRelease, name: shop, fieldPath: 'metadata.annotations.[versions.example.com/image]' }
    targets:
      - select: { kind: HelmRelease, name: shop }
        fieldPaths: [spec.values.image.tag]
