# The cluster is the record: fluxgate sets both fields from the policies, and Git is not updated.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dev
resources:
  - ../../base
patches:
  - patch: |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata:
        name: shop
        annotations:
          path.fluxgate.dev/chart: $.spec.chart.spec.version
          policy.fluxgate.dev/chart: flux-system:shop-chart-dev:tag
          path.fluxgate.dev/image: $.spec.values.image.tag
          policy.fluxgate.dev/image: flux-system:shop-dev:tag
