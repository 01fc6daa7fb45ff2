import { fieldOf } from '../../flux/view.js';
import { asFlux1Release } from '../../flux/views/flux1-release.js';
import type { ObjectRule } from '../../model/rule.js';
import type { FieldPath, Json } from '../../syntax/json.js';
import { isFragment } from '../unfinished.js';
import { flux1AnnotationsOf, type ImageParts, imagePartsIn, isAutomated } from './flux1-images.js';

// Beyond any chart's values; they bound the search and its messages.
const MAX_DEPTH = 20;
const MAX_VISITS = 50_000;
const MAX_KEY_LENGTH = 253;

export const flux1ImageUnmapped: ObjectRule = {
  id: 'flux1-image-unmapped',
  summary: 'An automated Flux 1 release has an image nested too deep to be found',
  severity: 'warn',
  kinds: ['Flux1HelmRelease'],
  *check(subject) {
    const { object } = subject;
    if (!isAutomated(object) || isFragment(subject)) return;
    const mappings = flux1AnnotationsOf(subject).filter(({ role }) => role === 'repository');
    const mapped = new Set(mappings.map(({ text }) => text));
    const { spec } = asFlux1Release(object);

    const visits = { remaining: subject.bounds.capOf(MAX_VISITS) };
    for (const { holder, parts } of nestedImages(spec.values, [], visits)) {
      if (mapped.has([...holder, ...parts.repository].join('.'))) continue;
      const field = [...fieldOf(spec, 'values'), ...holder, 'image'];
      if (holder.some((step) => typeof step === 'number' || step.includes('.'))) {
        const message = 'Flux 1 cannot automate an image in a list or below a key with a dot; move it to a plain key';
        yield { field, message };
      } else {
        yield { field, message: `Flux 1 finds no image this deep; add ${annotationsFor(holder, parts)}` };
      }
    }
    if (visits.remaining < 0) subject.bounds.note(fieldOf(spec, 'values'), `${MAX_VISITS} values`);
  },
};

function* nestedImages(
  value: Json | undefined,
  holder: FieldPath,
  visits: { remaining: number },
): Iterable<{ holder: FieldPath; parts: ImageParts }> {
  if (typeof value !== 'object' || value === null || holder.length > MAX_DEPTH) return;
  const parts = imagePartsIn(value);
  if (parts && holder.length > 1) yield { holder, parts };

  for (const step of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (--visits.remaining < 0) return;
    const child = (value as Record<string | number, Json>)[step];
    if (typeof child === 'object' && String(step).length <= MAX_KEY_LENGTH) {
      yield* nestedImages(child, [...holder, step], visits);
    }
  }
}

function annotationsFor(holder: FieldPath, parts: ImageParts): string {
  // An annotation's name has at most 63 characters, and a letter or digit at each end.
  const alias = holder
    .join('-')
    .slice(-63)
    .replace(/[^A-Za-z\d]+/g, '-')
    .replace(/^-|-$/g, '');
  return Object.entries(parts)
    .flatMap(([role, path]) => (path ? `${role}.fluxcd.io/${alias}: ${[...holder, ...path].join('.')}` : []))
    .join(' and ');
}
