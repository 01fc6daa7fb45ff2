import { sha256 } from '../syntax/digest.js';
import type { JsonObject } from '../syntax/json.js';
import { nameOf, namespaceOf } from './metadata.js';
import { asRelease } from './views/helm-release.js';

// Helm's limit.
const MAX_NAME = 53;
const HASH_DIGITS = 12;

/** Where Helm puts a HelmRelease's release. When any of it changes, Flux uninstalls and installs anew. */
export interface ReleaseTarget {
  readonly name: string;
  readonly namespace: string;
  readonly storageNamespace: string;
}

export function releaseTargetOf(release: JsonObject): ReleaseTarget {
  const { releaseName, targetNamespace, storageNamespace } = asRelease(release).spec;
  const name = releaseName || (targetNamespace ? `${targetNamespace}-${nameOf(release)}` : nameOf(release));
  return {
    name: name.length <= MAX_NAME ? name : shortened(name),
    namespace: targetNamespace || namespaceOf(release),
    storageNamespace: storageNamespace || namespaceOf(release),
  };
}

function shortened(name: string): string {
  const hash = sha256(name).replace('sha256:', '');
  return `${name.slice(0, MAX_NAME - HASH_DIGITS - 1)}-${hash.slice(0, HASH_DIGITS)}`;
}
