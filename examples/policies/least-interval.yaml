# yaml-language-server: $schema=../../docs/policy.schema.json
customRules:
  - id: least-interval
    kinds:
      [
        HelmRelease,
        Kustomization,
        GitRepository,
        OCIRepository,
        Bucket,
        ImageRepository,
        ImagePolicy,
        ImageUpdateAutomation,
      ]
    expression: >-
      !has(object.spec.interval) || duration(object.spec.interval) >= duration('5m')
    messageExpression: >-
      'an interval of ' + object.spec.interval + ' is too short; write 5m or more'
    message: the interval is too short; write 5m or more
  - id: least-index-interval
    kinds: [HelmRepository]
    # Without an interval, Flux fetches an index every minute. A registry has none.
    expression: >-
      object.spec.url.startsWith('oci://') ||
      has(object.spec.interval) && duration(object.spec.interval) >= duration('5m')
    message: the index is fetched too often; write an interval of 5m or more
  - id: least-chart-interval
    kinds: [HelmRelease]
    expression: >-
      !has(object.spec.chart) || !has(object.spec.chart.spec.interval) ||
      duration(object.spec.chart.spec.interval) >= duration('5m')
    message: the interval is too short; write 5m or more
