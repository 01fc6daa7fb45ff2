# yaml-language-server: $schema=../../docs/policy.schema.json
# A negative number of retries means for ever. So does the strategy RetryOnFailure.
customRules:
  - id: install-remediated
    kinds: [HelmRelease]
    expression: >-
      has(object.spec.install) && (
      has(object.spec.install.strategy) && object.spec.install.strategy.name == 'RetryOnFailure' ||
      has(object.spec.install.remediation) && has(object.spec.install.remediation.retries) &&
      object.spec.install.remediation.retries != 0)
    message: a failed install would stay failed; set install.remediation.retries
  - id: upgrade-remediated
    kinds: [HelmRelease]
    expression: >-
      has(object.spec.upgrade) && (
      has(object.spec.upgrade.strategy) && object.spec.upgrade.strategy.name == 'RetryOnFailure' ||
      has(object.spec.upgrade.remediation) && has(object.spec.upgrade.remediation.retries) &&
      object.spec.upgrade.remediation.retries != 0)
    message: a failed upgrade would stay failed; set upgrade.remediation.retries
