import { BUILT_FROM } from '../flux/annotations.js';
import { stringAt } from '../syntax/json.js';
import { stateOf } from './stamp.js';

/** The source artifact behind a chart or a release. Flux records its revision, but not its digest. */
export interface BuiltFrom {
  /** The name of the GitRepository on a chart; `namespace/name` of the HelmChart on a release. */
  readonly source: string;
  readonly revision: string;
  readonly digest: string;
  /** Stands for the last time that the chart was built again under this revision. */
  readonly rebuild?: string;
  /** On a chart: the value of `fluxgate.dev/rebuild` that was last acted on. */
  readonly asked?: string;
  /** On a chart whose `spec.version` carries the stamp: what the author wrote there. */
  readonly version?: string;
}

export function builtFromOf(object: unknown): BuiltFrom | undefined {
  const state = stateOf(object, BUILT_FROM);
  const [source, revision, digest, rebuild, asked, version] = [
    'source',
    'revision',
    'digest',
    'rebuild',
    'asked',
    'version',
  ].map((field) => stringAt(state, field));
  if (source === undefined || revision === undefined || digest === undefined) return undefined;
  return { source, revision, digest, rebuild, asked, version };
}

export function formatBuiltFrom({ source, revision, digest, rebuild, asked, version }: BuiltFrom): string {
  return JSON.stringify({ source, revision, digest, rebuild, asked, version });
}

/** Only the commit enters a chart's version, so a new branch or tag on the same commit rebuilds nothing. */
export function sameCommit(one: string | undefined, other: string | undefined): boolean {
  const commitOf = (revision = ''): string | undefined => revision.split(/[:/]/).at(-1);
  return commitOf(one) === commitOf(other);
}

/** NaN when the object has no artifact. Flux keeps whole seconds. */
export function artifactTime(object: unknown): number {
  return Date.parse(stringAt(object, 'status', 'artifact', 'lastUpdateTime') ?? '');
}
