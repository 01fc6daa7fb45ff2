import { type Build, type BuildFault, type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { formatId } from '../../model/object-id.js';
import { someOf } from '../../syntax/lists.js';
import { nearest } from '../../syntax/nearest.js';
import { stringsHolding } from '../../syntax/strings.js';
import { judgedLinksOf } from './broken-links.js';
import type { Declared } from './declared.js';
import type { Written } from './fields.js';
import { inventoryOf } from './inventory.js';
import type { Link } from './links.js';
import { isUncertain } from './made-by-chart.js';

/** A key, port or listener that a link needs, and that its object lacks. */
export interface MissingPart {
  readonly link: Link;
  readonly part: Written;
  readonly target: Declared;
  /** Those of the same sort, names or numbers, or else all. */
  readonly offered: readonly Written[];
}

export function* missingPartsOf(build: Build, ...kinds: string[]): Iterable<MissingPart> {
  const inventory = inventoryOf(build);
  for (const link of judgedLinksOf(build)) {
    if (link.optional || link.parts.length === 0 || !kinds.includes(link.kind)) continue;
    const targets = inventory.targetsOf(link);
    const [target] = targets;
    const makers = [link.owner, ...targets.map((one) => inventory.makerOf(one))];
    if (!target || targets.some(({ parts }) => !parts) || makers.some(mayDiffer)) continue;
    const all = targets.flatMap(({ parts = [] }) => parts);
    for (const part of link.parts.filter(({ name }) => isKnown(name) && !all.some((one) => one.name === name))) {
      const alike = all.filter(({ name }) => isNumber(name) === isNumber(part.name));
      yield { link, part, target, offered: alike.length > 0 ? alike : all };
    }
  }
}

export function mayDiffer(object: BuiltObject | undefined): boolean {
  return object?.rendering !== undefined && isUncertain(object.rendering.release);
}

export function isKnown(text: string): boolean {
  return !holdsPlaceholder(text) && !text.includes('$');
}

export function isNumber(text: string): boolean {
  return /^\d+$/.test(text);
}

/** Whether the text is in Git, and not only in a chart. */
export function isAuthors(text: string, { rendering }: BuiltObject): boolean {
  if (!rendering) return true;
  return [...stringsHolding(text, rendering.release.values.composed)].some((found) => found.text === text);
}

export function faultOfPart({ link, part, offered }: MissingPart, noun: string, effect: string): BuildFault {
  const names = offered.map(({ name }) => name);
  const message = `${link.kind} "${link.name}" has no ${noun} "${part.name}", so ${effect}; ${adviceOn(part.name, names)}`;
  return { object: link.owner, field: part.field, message, evidence: `${formatId(link)} ${part.name}` };
}

export function adviceOn(name: string, offered: readonly string[]): string {
  const meant = isNumber(name) ? undefined : nearest(name, offered);
  if (meant) return `did you mean "${meant}"?`;
  return offered.length > 0 ? `it has ${someOf([...new Set(offered)])}` : 'none has a name';
}
