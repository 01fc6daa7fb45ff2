export const SETTINGS_FILE = '.fluxgate.yaml';

/** Each takes in those before it. */
export const FAIL_ON = ['deny', 'warn', 'unchecked'] as const;

/** A source as `KIND/NAMESPACE/NAME`. */
export const SOURCE_ID = /^(?:GitRepository|OCIRepository|HelmRepository|Bucket|ExternalArtifact)\/[^/=]+\/[^/=]+$/;
