import { isAbsolute, relative, sep } from 'node:path';

/** Code hosts match a finding to a file by its path from the checkout, where CI runs, with forward slashes. */
export function repositoryPath(path: string): string {
  const steps = relative('.', path).split(sep);
  return (steps[0] === '..' && isAbsolute(path) ? path.split(sep) : steps).join('/');
}
