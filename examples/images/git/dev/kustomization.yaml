# Git is the record: Flux's image automation commits to the two markers, and kustomize copies them into the release.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dev
resources:
  - ../../base
commonAnnotations:
  versions.example.com/chart: '2.1.0' # {"$imagepolicy": "flux-system:shop-chart-dev:tag"}
  versions.example.com/image: '1.10' # {"$imagepolicy": "flux-system:shop-dev:tag"}
replacements:
  - source: { kind: HelmRelease, name: shop, fieldPath: 'metadata.annotations.[versions.example.com/chart]' }
    targets:
      - select: { kind: HelmRelease, name: shop }
        fieldPaths: [spec.chart.spec.version]
  - source: { kind: HelmRelease, name: shop, fieldPath: 'metadata.annotations.[versions.example.com/image]' }
    targets:
      - select: { kind: HelmRelease, name: shop }
        fieldPaths: [spec.values.image.tag]
