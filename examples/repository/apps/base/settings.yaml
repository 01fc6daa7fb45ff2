apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
data:
  # A misspelt variable.
  url: https://${DOMIAN}
  # kustomize drops the quotes before Flux substitutes, so this becomes a number.
  workers: '${WORKERS}'
