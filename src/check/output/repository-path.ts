import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { workTreeAround } from '../../builder/git.js';

/**
 * Code hosts match a finding to a file by its path from the top of the repository, with forward slashes. That is the
 * repository in which the command runs, or else the file's. Outside Git, the current folder stands in for it.
 */
export function repositoryPath(path: string): string {
  const here = process.cwd();
  const top = workTreeAround(here) ?? workTreeAround(resolve(path)) ?? here;
  const within = pathWithin(top, path) ?? pathWithin(top, inRealFolder(path));
  return (within ?? (isAbsolute(path) ? path : relative(top, path))).replaceAll(sep, '/');
}

function pathWithin(folder: string, path: string): string | undefined {
  const fromFolder = relative(folder, path);
  return fromFolder.split(sep)[0] === '..' || isAbsolute(fromFolder) ? undefined : fromFolder;
}

/** A runner may name its checkout through a symbolic link. */
function inRealFolder(path: string): string {
  return existsSync(dirname(path)) ? join(realpathSync(dirname(path)), basename(path)) : path;
}
