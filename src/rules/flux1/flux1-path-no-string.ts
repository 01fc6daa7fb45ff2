import type { ObjectRule } from '../../model/rule.js';
import type { Json } from '../../syntax/json.js';
import { isFragment, mayBeSubstituted } from '../unfinished.js';
import { dottedPathError, flux1AnnotationsOf, valueAtDottedPath } from './flux1-images.js';

export const flux1PathNoString: ObjectRule = {
  id: 'flux1-path-no-string',
  summary: 'A Flux 1 image mapping leads to no string, so the image is not automated',
  severity: 'warn',
  kinds: ['Flux1HelmRelease'],
  *check(subject) {
    for (const { field, role, alias, text } of flux1AnnotationsOf(subject)) {
      if (role === 'filter' || mayBeSubstituted(subject, text) || dottedPathError(text)) continue;
      const value = valueAtDottedPath(subject.object, text);
      if (typeof value === 'string' || (value === undefined && isFragment(subject))) continue;
      yield { field, message: explain(value, text, alias) };
    }
  },
};

function explain(value: Json | undefined, path: string, alias: string): string {
  if (typeof value === 'number' || typeof value === 'boolean') {
    return `the path leads to a ${typeof value}, and Flux 1 takes only a string; put the value in quotes`;
  }
  if (value) return `the path leads to a ${Array.isArray(value) ? 'list' : 'map'}; extend it to the string inside`;
  if (/^(glob|semver|regexp?):|\*/.test(path)) return `this is a tag filter; write it as filter.fluxcd.io/${alias}`;
  const root = /^(spec\.values|[vV]alues)\./.exec(path)?.[0];
  if (root) return `the path already starts below spec.values; remove "${root}"`;
  if (/\[|\.\d+(\.|$)/.test(path)) return 'Flux 1 cannot follow a path into a list; give the image a key of its own';
  return 'the path leads to no string in spec.values; correct it or set the value there';
}
