import type { Subject } from '../model/subject.js';
import { type FieldPath, stringAt, valueAt } from '../syntax/json.js';

// What a manifest in a file may still become: an overlay completes it, and Flux substitutes its variables.

type Manifest = Pick<Subject, 'kind' | 'object' | 'fromFile'>;

/** Whether the object lacks what Flux cannot do without, so that its other gaps prove nothing either. */
export function isFragment({ kind, object, fromFile }: Manifest): boolean {
  if (!fromFile) return false;
  const has = (...path: FieldPath): boolean => valueAt(object, 'spec', ...path) !== undefined;
  switch (kind) {
    case 'HelmRelease':
      return !has('chartRef', 'name') && !(has('chart', 'spec', 'chart') && has('chart', 'spec', 'sourceRef', 'name'));
    case 'Flux1HelmRelease':
      return !has('chart', 'git') && !has('chart', 'repository');
    case 'HelmChart':
      return !has('chart') || !has('sourceRef', 'name');
    case 'GitRepository':
      return !has('url') || !has('interval');
    case 'Kustomization':
      return !has('sourceRef', 'name');
  }
}

export function mayBeSubstituted({ fromFile }: Pick<Subject, 'fromFile'>, value: unknown): boolean {
  return fromFile === true && typeof value === 'string' && /\$[{$]/.test(value);
}

// Far above any name, path or URL in use. It bounds the work on a field, and the message that quotes it.
const MAX_LENGTH = 2048;

/** A short string field, unless it may still change. */
export function settledStringAt(subject: Manifest, ...field: FieldPath): string | undefined {
  const text = stringAt(subject.object, ...field);
  return text === undefined || text.length > MAX_LENGTH || mayBeSubstituted(subject, text) ? undefined : text;
}
