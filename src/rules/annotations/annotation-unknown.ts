import { KINDS } from '../../flux/kinds.js';
import { annotationField } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import type { ObjectRule } from '../../model/rule.js';
import { keysOf } from '../../syntax/keys.js';
import { nearest } from '../../syntax/nearest.js';
import { limited } from '../limits.js';
import { KNOWN_ANNOTATIONS, prefixOf } from './user-annotations.js';

const PREFIXES = KNOWN_ANNOTATIONS.filter((known) => known.endsWith('/'));
const KEYS = KNOWN_ANNOTATIONS.filter((known) => !known.endsWith('/'));
const nameIn = (key: string): string => key.slice(prefixOf(key).length);

export const annotationUnknown: ObjectRule = {
  id: 'annotation-unknown',
  summary: "An annotation looks like one of fluxgate's but is not",
  severity: 'warn',
  kinds: KINDS,
  *check(subject) {
    const { annotations } = asObject(subject.object).metadata;
    for (const key of limited(subject, keysOf(annotations), ['metadata', 'annotations'])) {
      // Any one slip in "fluxgate" leaves a half of it whole. Flux's own keys skip the costly comparison.
      if (!/flux(?!cd|\.weave)|gate/i.test(key) || KEYS.includes(key) || PREFIXES.includes(prefixOf(key))) continue;
      const meant = intendedKey(key.slice(0, 320));
      if (!meant && !/(^|\.)fluxgate\.dev\/$/.test(prefixOf(key))) continue;
      const fix = meant ? `write ${meant}` : 'correct or remove it';
      yield { field: annotationField(key), message: `fluxgate has no such annotation and ignores it; ${fix}` };
    }
  },
};

function intendedKey(key: string): string | undefined {
  const name = nameIn(key);
  const close = nearest(key, KEYS);
  if (close) return close;
  const prefix = nearest(prefixOf(key).replace(/\.(io|com|org)\/$/, '.dev/'), PREFIXES);
  if (prefix) return prefix + name;
  if (!/flux-?gate/i.test(prefixOf(key))) return undefined;

  // `fluxgate.dev/path.app` has the words of `path.fluxgate.dev/app` in another order.
  const [, word, alias] = /^([a-z]+)[./-](.+)$/.exec(name) ?? [];
  const reordered = PREFIXES.find((known) => known.startsWith(`${word}.`));
  if (reordered) return `${reordered}${alias}`;
  const knownName = nearest(name, KEYS.map(nameIn));
  return KEYS.find((known) => nameIn(known) === knownName);
}
