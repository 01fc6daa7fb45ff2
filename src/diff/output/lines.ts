import { diffArrays } from 'diff';
import { stringify } from 'yaml';
import type { Fate } from '../../model/change.js';
import { MASKED } from '../../model/masking.js';
import type { Json } from '../../syntax/json.js';
import { someOf } from '../../syntax/lists.js';
import type { ChangedField, ChangedImage, ChangedObject, DiffReport } from '../report.js';

// The wording that the text and the Markdown share.

const CONTEXT_LINES = 2;
// Past this, a text counts as replaced whole, so that comparing stays quick.
const MAX_EDITS = 2000;
const MAX_LINES_A_FIELD = 100;
const MAX_LINE_LENGTH = 400;

export const SIGNS = { added: '+', changed: '~', removed: '-' } as const;

const FATES: Partial<Record<Fate, string>> = {
  waits: 'does not reach the cluster',
  recreated: 'deleted and made anew',
  left: 'stays in the cluster',
};

/** As `Deployment shop/basket (release shop/basket, stays in the cluster)`. */
export function headingOf({ kind, namespace, name, release, fate }: ChangedObject): string {
  const notes = [release && `release ${release}`, FATES[fate]].filter(Boolean);
  return `${kind} ${[namespace, name].filter(Boolean).join('/')}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

export function describeImage({ before, after, objects }: ChangedImage): string {
  const change = before && after ? `${before} to ${after}` : `${after ?? before} is ${after ? 'new' : 'gone'}`;
  return `${change}, in ${someOf(objects)}`;
}

export function describeFolded({ folded }: DiffReport): string[] {
  return folded === 0
    ? []
    : [
        `${folded} changed ${folded === 1 ? 'label repeats' : 'labels repeat'} a chart's version, and ${folded === 1 ? 'is' : 'are'} left out.`,
      ];
}

export function summaryOf({ releases, objects }: DiffReport): string {
  const counted = (names: readonly string[]): string[] =>
    [...new Set(names)].map((name) => `${names.filter((one) => one === name).length} ${name}`);
  const ofReleases = counted(releases.map(({ action }) => action).filter((action) => action !== 'none')).join(', ');
  // One of which a part waits is listed twice.
  const byObject = new Map(
    objects.map((one) => [
      [one.cluster, one.apiVersion, one.kind, one.namespace, one.name, one.change].join(' '),
      one.change,
    ]),
  );
  const ofObjects = counted([...byObject.values()]).join(', ');
  return `Releases: ${ofReleases || 'no action'}. Objects: ${ofObjects || 'no change'}.`;
}

/** Each starts with `+`, `-` or a space, as in a unified diff. */
export function linesOfField({ field, before, after }: ChangedField): string[] {
  const old = linesOf(before);
  const lines = linesOf(after);
  // A masked value has changed although it looks the same.
  const isSame = old.join('\n') === lines.join('\n');
  const whole = [
    { removed: true, added: false, value: old },
    { removed: false, added: true, value: lines },
  ];
  const parts = (isSame ? undefined : diffArrays(old, lines, { maxEditLength: MAX_EDITS })) ?? whole;
  const body = parts.flatMap(({ added, removed, value }, position) => {
    if (added || removed) return value.map((line) => `${added ? '+' : '-'}   ${line}`);
    const start = position === 0 ? [] : value.slice(0, CONTEXT_LINES);
    const end = position === parts.length - 1 ? [] : value.slice(-CONTEXT_LINES);
    const kept = start.length + end.length < value.length ? [...start, '…', ...end] : value;
    return kept.map((line) => `    ${line}`);
  });
  const more = body.length > MAX_LINES_A_FIELD ? [`    … and ${body.length - MAX_LINES_A_FIELD} more lines`] : [];
  const all = [`  ${field}`, ...body.slice(0, MAX_LINES_A_FIELD), ...more];
  return all.map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
}

function linesOf(value: Json | undefined): string[] {
  if (value === undefined) return [];
  const isLongText = typeof value === 'string' && value.includes('\n');
  if (value === MASKED) return [MASKED];
  return (isLongText ? value : stringify(value, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false }))
    .replace(/\n$/, '')
    .split('\n');
}
