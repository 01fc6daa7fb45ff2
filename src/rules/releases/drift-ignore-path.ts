import { fieldOf } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import type { ObjectRule } from '../../model/rule.js';
import { limited } from '../limits.js';
import { settled } from '../unfinished.js';

export const driftIgnorePath: ObjectRule = {
  id: 'drift-ignore-path',
  summary: 'A path that drift detection should ignore is not a JSON pointer',
  severity: 'deny',
  kinds: ['HelmRelease', 'Kustomization'],
  *check(subject) {
    const { kind, object } = subject;
    const { mode, ignore } = asRelease(object).spec.driftDetection;
    const rules = kind === 'Kustomization' ? asKustomization(object).spec.ignore : ignore;
    const isRead = kind === 'Kustomization' || mode === 'enabled' || mode === 'warn';
    const listField = kind === 'Kustomization' ? ['spec', 'ignore'] : ['spec', 'driftDetection', 'ignore'];
    for (const rule of limited(subject, rules, listField)) {
      for (const [index, path] of limited(subject, rule.paths, fieldOf(rule, 'paths')).entries()) {
        // The empty pointer is the whole object.
        const pointer = settled(subject, path);
        const message = pointer && problemWith(pointer);
        if (!message) continue;
        // Flux follows any path with a slash, and some object may have what that leads to.
        const leadsNowhere = !pointer.includes('/');
        const field = [...fieldOf(rule, 'paths'), index];
        yield { field, message, evidence: pointer, doubtful: !(isRead && leadsNowhere) };
      }
    }
  },
};

function problemWith(pointer: string): string | undefined {
  const slash = pointer.indexOf('/');
  if (slash !== 0) {
    const reading = slash === -1 ? '' : `, so Flux reads it as ${JSON.stringify(pointer.slice(slash))}`;
    const withoutKind = pointer.replace(/^[A-Z]\w*(?=\/)/, '');
    return `at character 1: a JSON pointer starts with "/"${reading}; write ${JSON.stringify(asPointer(withoutKind))}`;
  }
  const tilde = pointer.search(/~(?![01])/);
  if (tilde !== -1) return `at character ${tilde + 1}: "~" starts an escape; write "~1" for "/", "~0" for "~"`;
  return surpriseIn(pointer);
}

function surpriseIn(pointer: string): string | undefined {
  if (pointer === '/') return '"/" names a key that is empty; write "" to ignore the whole object';
  if (pointer.endsWith('/')) return 'the last slash names a key that is empty; remove it';
  if (pointer.includes('*')) return 'a JSON pointer has no wildcards; list each path, or ignore their parent';
  if (/^\/[^/]*\.|\[\d+\]/.test(pointer)) {
    return `a JSON pointer has a slash before each key and index; write ${JSON.stringify(asPointer(pointer))}`;
  }
  const [, map, key] = /^(.*?\/metadata\/(?:annotations|labels)\/)([^/]+\/.+)$/s.exec(pointer) ?? [];
  if (key) return `the slash in the key must be escaped; write ${JSON.stringify(map + key.replaceAll('/', '~1'))}`;
  return undefined;
}

/** The pointer that a dotted path or a JSONPath most likely stands for. */
function asPointer(path: string): string {
  // Too long to quote, so an example will do.
  if (path.length > 200) return '/spec/replicas';
  const keys: string[] = [];
  for (const [token, quoted] of path.replace(/^[\s{$#]+/, '').matchAll(/\[['"]([^'"[]*)['"]\]|[^./[\]{}\s]+|\./g)) {
    const [parent, map, key] = keys.slice(-3);
    // A label's or annotation's key keeps its dots and its slash.
    const inKey = parent === 'metadata' && (map === 'annotations' || map === 'labels') && key !== undefined;
    if (inKey) keys[keys.length - 1] += token === '.' || key.endsWith('.') ? token : `~1${token}`;
    else if (token !== '.') keys.push(quoted?.replaceAll('~', '~0').replaceAll('/', '~1') ?? token);
  }
  return `/${keys.join('/')}`;
}
