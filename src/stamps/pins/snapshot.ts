import { annotationOf, labelOf, nameOf, namespaceOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import { shortHash } from '../../syntax/digest.js';
import type { JsonObject } from '../../syntax/json.js';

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

/** Which state of a source a snapshot holds. It says nothing about the data, so it is safe for a Secret. */
export function versionOf(source: JsonObject | undefined): string {
  if (!source) return 'absent';
  const { uid = '', resourceVersion = '' } = asObject(source).metadata;
  return `${uid}/${resourceVersion}`;
}

export function snapshotName(release: string, kind: SourceKind, source: string, version: string): string {
  const stem = source.slice(0, MAX_STEM_LENGTH).replace(/\.$/, '');
  return `${stem}-fluxgate-${shortHash(release, kind, source, version)}`;
}

/** The source's part of a name that has the form of a snapshot's. A user's object may have that form too. */
export function stemOf(name: string): string | undefined {
  return SUFFIX.test(name) ? name.replace(SUFFIX, '') : undefined;
}

/** None of the source's labels or annotations: they would make Flux prune or watch the copy, or repeat its data. */
export function snapshotOf(release: string, kind: SourceKind, source: JsonObject): JsonObject {
  const version = versionOf(source);
  return {
    apiVersion: 'v1',
    kind,
    metadata: {
      name: snapshotName(release, kind, nameOf(source), version),
      namespace: namespaceOf(source),
      labels: { [SNAPSHOT_LABEL]: 'true', 'app.kubernetes.io/managed-by': 'fluxgate' },
      annotations: { [RELEASE]: release, [SOURCE]: nameOf(source), [SOURCE_VERSION]: version },
    },
    immutable: true,
    data: asObject(source).data,
  };
}

/**
 * The release and source of a snapshot that fluxgate made; undefined for any other object. The name is a hash of the
 * annotations and cannot change, so no forged annotation turns a user's object into one.
 */
export function originOf(kind: SourceKind, object: JsonObject): { release: string; source: string } | undefined {
  if (labelOf(object, SNAPSHOT_LABEL) !== 'true') return undefined;
  const release = annotationOf(object, RELEASE) ?? '';
  const source = annotationOf(object, SOURCE) ?? '';
  const version = annotationOf(object, SOURCE_VERSION) ?? '';
  return nameOf(object) === snapshotName(release, kind, source, version) ? { release, source } : undefined;
}
