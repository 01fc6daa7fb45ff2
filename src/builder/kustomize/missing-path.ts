import { posix } from 'node:path';
import { nearest } from '../../syntax/nearest.js';
import type { Artifact } from '../artifact.js';
import { CannotCheck } from '../stop.js';

/** Throws CannotCheck where the path may well exist. */
export function whyMissing(artifact: Artifact, path: string): string {
  const gap = artifact.gapAt(path);
  if (gap) throw new CannotCheck(gap.cause, gap.reason);
  if (artifact.isFolder(path)) return `${path} is a folder; name a file`;
  if (artifact.files.has(path)) return `${path} is a file; name its folder`;
  const leftOut = artifact.whyLeftOut(path);
  if (leftOut) return `${path} is not in Flux's artifact: ${leftOut}`;

  let missing = path;
  while (!artifact.isFolder(posix.dirname(missing))) missing = posix.dirname(missing);
  const meant = nearest(posix.basename(missing), artifact.list(posix.dirname(missing)));
  return `${path} does not exist; ${meant ? `write "${meant}" for "${posix.basename(missing)}"` : 'correct the path, or add it'}`;
}
