import type { Subject } from '../../model/subject.js';
import { isPlaceholder } from '../unfinished.js';

export type NameFault = 'digest' | 'tag' | 'character';

/** What go-containerregistry, or Flux after it, refuses in `host/path`. */
export function faultInRepositoryName(subject: Subject, name: string): NameFault | undefined {
  const [first = '', ...rest] = name.split('/');
  // Without a dot or a port, the first step is part of a name on Docker Hub.
  const hasHost = rest.length > 0 && /[.:]/.test(first);
  const path = hasHost ? rest : [first, ...rest];
  return faultInPath(subject, path);
}

export function faultInPath(subject: Subject, steps: readonly string[]): NameFault | undefined {
  const path = steps.filter((step) => !isPlaceholder(subject, step)).join('/');
  if (path.includes('@')) return 'digest';
  if (path.includes(':')) return 'tag';
  return /[^a-z\d_./-]/.test(path) ? 'character' : undefined;
}

export const WRONG_CHARACTER = 'a repository\'s name has only lower-case letters, digits and "_-./"; correct it';
