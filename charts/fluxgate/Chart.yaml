apiVersion: v2
name: fluxgate
description: Admission webhook for Flux that stamps the changes its controllers would miss
type: application
version: 0.2.0
appVersion: 0.2.0
# The webhooks' matchConditions use CEL's optional fields.
kubeVersion: '>=1.29.0-0'
