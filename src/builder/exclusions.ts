import { existsSync, realpathSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { isIgnored, parseExclusions } from '../syntax/ignore-patterns.js';

export interface ExcludeFlags {
  readonly exclude?: readonly string[];
  /** The real folder that the patterns start at, when they come from a file. */
  readonly excludeFrom?: string;
}

/** The test for a path on disk. The patterns of the command line start at `root`. */
export function excludedBy({ exclude = [], excludeFrom }: ExcludeFlags, root: string): (path: string) => boolean {
  const patterns = parseExclusions(exclude);
  const fromStart = (path: string): string => {
    const direct = relative(excludeFrom ?? root, path);
    // The work tree may have been named through a link.
    const isAround = excludeFrom !== undefined && direct.startsWith(`..${sep}`) && existsSync(path);
    return isAround ? relative(excludeFrom, realpathSync(path)) : direct;
  };
  return (path) => patterns.length > 0 && isIgnored(patterns, fromStart(path).split(sep).join('/'));
}
