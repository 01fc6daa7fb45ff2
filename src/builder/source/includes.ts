import { asRepository } from '../../flux/views/git-repository.js';
import type { ObjectId } from '../../model/object-id.js';
import type { JsonObject } from '../../syntax/json.js';
import { type Artifact, clampedPath } from '../artifact.js';
import type { Files } from '../files.js';
import { whyMissing } from '../kustomize/missing-path.js';
import { CannotCheck } from '../stop.js';
import { SourceFails } from './failure.js';
import { Staging } from './staging.js';

export interface Include {
  readonly source: ObjectId;
  readonly from: string;
  readonly to: string;
}

interface Including {
  readonly source: ObjectId;
  readonly includes: readonly Include[];
  /** A folder that the user gives may have been made from the artifact. */
  readonly mayHoldThem: boolean;
  readonly artifactOf: (source: ObjectId) => Promise<Artifact>;
}

export function includesOf(source: ObjectId, value: JsonObject | undefined): Include[] {
  if (source.kind !== 'GitRepository') return [];
  return asRepository(value).spec.include.map(({ repository: { name = '' }, fromPath, toPath }) => ({
    source: { ...source, name },
    from: clampedPath(fromPath),
    to: clampedPath(toPath || name),
  }));
}

/** Rejects with SourceFails or CannotCheck. */
export async function withIncludes(own: Files, including: Including): Promise<Staging> {
  const { source, includes, mayHoldThem, artifactOf } = including;
  const staging = new Staging(own);
  const fails = (position: number, key: string, why: string): SourceFails =>
    new SourceFails(source, ['spec', 'include', position, key], `Flux cannot copy this include: ${why}`);

  // A rule reports one at the root, and those that meet each other.
  const taken = includes.findIndex(({ to }) => !mayHoldThem && to !== '.' && staging.hasFolder(to));
  if (taken >= 0) throw fails(taken, 'toPath', `the repository has a folder ${includes[taken]?.to}; name a new one`);

  for (const [position, { source: other, from, to }] of includes.entries()) {
    const included = await artifactOf(other).catch(uncheckable);
    if (included instanceof CannotCheck) {
      const { cause, reason } = included.gap;
      staging.gaps.push({ folder: to, cause, reason: `${to} is included from elsewhere, and ${reason}` });
      continue;
    }
    if (!included.mayHave(from)) throw fails(position, 'fromPath', `in ${other.name}, ${whyMissing(included, from)}`);
    const clash = staging.copy(included, from, to);
    if (clash) throw fails(position, 'toPath', `${clash} would be both a file and a folder; name a new path`);
  }
  return staging;
}

function uncheckable(error: unknown): CannotCheck {
  if (error instanceof CannotCheck) return error;
  throw error;
}
