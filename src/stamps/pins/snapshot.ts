import { annotationOf, labelOf, nameOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import { shortHash } from '../../syntax/digest.js';
import type { JsonObject } from '../../syntax/json.js';
import { filterKeys } from '../../syntax/keys.js';

export type SourceKind = 'ConfigMap' | 'Secret';

export const isSourceKind = (kind: unknown): kind is SourceKind => kind === 'ConfigMap' || kind === 'Secret';

const SNAPSHOT_LABEL = 'fluxgate.dev/snapshot';
const RELEASE = 'fluxgate.dev/release';
const SOURCE = 'fluxgate.dev/source';
const SOURCE_VERSION = 'fluxgate.dev/source-version';
export const SNAPSHOT_CLAIM = 'fluxgate.dev/claimed';

const SUFFIX = /-fluxgate-[0-9a-f]{16}$/;
// A name holds 253 characters, and the suffix takes 26.
const MAX_STEM_LENGTH = 227;

/** What a snapshot is a copy of. Its name is a hash of this. */
export interface Origin {
  readonly release: string;
  readonly source: string;
  /** `UID/RESOURCE-VERSION/KEYS` of the source. Without the keys, the snapshot holds all of them. */
  readonly version: string;
}

/** Which state of a source this is. It says nothing about the data, so it is safe for a Secret. */
export function versionOf(source: JsonObject | undefined): string {
  if (!source) return 'absent';
  const { uid = '', resourceVersion = '' } = asObject(source).metadata;
  return `${uid}/${resourceVersion}`;
}

/** The version of a snapshot that holds only these keys. A key has neither a slash nor a comma. */
export function withKeys(version: string, keys: readonly string[]): string {
  return `${version}/${keys.join(',')}`;
}

export function partsOf(version: string): { uid: string; sourceVersion: string; keys?: string[] } {
  const [uid = '', resourceVersion = '', keys] = version.split('/');
  return { uid, sourceVersion: `${uid}/${resourceVersion}`, keys: keys?.split(',') };
}

export function snapshotName(release: string, kind: SourceKind, source: string, version: string): string {
  return `${stemFor(source)}-fluxgate-${shortHash(release, kind, source, version)}`;
}

/** Whether a snapshot of this source can have that name. */
export function isNamedAfter(name: string, source: string): boolean {
  return stemOf(name) === stemFor(source);
}

function stemFor(source: string): string {
  return source.slice(0, MAX_STEM_LENGTH).replace(/\.$/, '');
}

/** The source's part of a name that has the form of a snapshot's. A user's object may have that form too. */
export function stemOf(name: string): string | undefined {
  return SUFFIX.test(name) ? name.replace(SUFFIX, '') : undefined;
}

/** What an object has under these keys. */
export function dataOf(object: JsonObject | undefined, keys: readonly string[]): JsonObject {
  return filterKeys(asObject(object).data, (key) => keys.includes(key));
}

/** None of the source's labels or annotations: they would make Flux prune or watch the copy, or repeat its data. */
export function snapshotOf(kind: SourceKind, namespace: string, origin: Origin, data: JsonObject): JsonObject {
  const { release, source, version } = origin;
  return {
    apiVersion: 'v1',
    kind,
    metadata: {
      name: snapshotName(release, kind, source, version),
      namespace,
      labels: { [SNAPSHOT_LABEL]: 'true', 'app.kubernetes.io/managed-by': 'fluxgate' },
      annotations: { [RELEASE]: release, [SOURCE]: source, [SOURCE_VERSION]: version },
    },
    immutable: true,
    data,
  };
}

/**
 * The origin of a snapshot that fluxgate made; undefined for any other object. The name is a hash of the
 * annotations and cannot change, so no forged annotation turns a user's object into one.
 */
export function originOf(kind: SourceKind, object: JsonObject): Origin | undefined {
  if (labelOf(object, SNAPSHOT_LABEL) !== 'true') return undefined;
  const release = annotationOf(object, RELEASE) ?? '';
  const source = annotationOf(object, SOURCE) ?? '';
  const version = annotationOf(object, SOURCE_VERSION) ?? '';
  return nameOf(object) === snapshotName(release, kind, source, version) ? { release, source, version } : undefined;
}
