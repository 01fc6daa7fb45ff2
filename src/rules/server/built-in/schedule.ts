import { GO_DURATION } from '../../../syntax/go-duration.js';

// The grammar of robfig/cron, which the API server parses a CronJob's schedule with.

interface CronField {
  readonly name: string;
  readonly least: number;
  readonly most: number;
  /** From `least` on. */
  readonly words?: string;
}

const FIELDS: readonly CronField[] = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec' },
  { name: 'day of the week', least: 0, most: 6, words: 'sun mon tue wed thu fri sat' },
];
const DESCRIPTORS = ['@yearly', '@annually', '@monthly', '@weekly', '@daily', '@midnight', '@hourly'];
const NUMBER = /^\+?\d+$/;

export const TIME_ZONE = /^(?:CRON_)?TZ=\S*\s*/;

export function whyNoSchedule(schedule: string): string | undefined {
  if (schedule.startsWith('@')) {
    const isInterval = schedule.startsWith('@every ') && GO_DURATION.test(schedule.slice('@every '.length));
    if (isInterval || DESCRIPTORS.includes(schedule)) return undefined;
    return `write one of ${DESCRIPTORS.join(', ')}, or @every with a duration such as 90m`;
  }
  const fields = schedule.trim().split(/\s+/);
  if (fields.length !== FIELDS.length) {
    return `a schedule has five fields, from the minute to the day of the week, and this has ${fields.length}`;
  }
  const faults = FIELDS.flatMap((field, position) => {
    const ranges = fields[position]?.split(',').filter(Boolean) ?? [];
    return ranges.flatMap((range) => whyNoRange(range, field) ?? []);
  });
  return faults[0];
}

function whyNoRange(written: string, field: CronField): string | undefined {
  const { name, least, most } = field;
  const [range = '', step = '1', ...more] = written.split('/');
  if (more.length > 0 || !NUMBER.test(step) || Number(step) === 0)
    return `a step of the ${name} must be one whole number above 0`;
  if (range === '') return `a step of the ${name} needs a range before it; write */ and the step`;
  const ends = range.split('-');
  if (ends[0] === '*' || ends[0] === '?') return undefined;

  const numbers = ends.map((end) => numberOf(end, field));
  if (numbers.length > 2 || numbers.some(Number.isNaN))
    return `the ${name} must be *, a number or a range such as 1-5, or a list of those`;
  if (numbers.some((number) => number < least || number > most)) return `the ${name} must be from ${least} to ${most}`;
  const [start = least, end = most] = numbers;
  return start > end ? `a range of the ${name} must not run backwards; write two, with a comma` : undefined;
}

function numberOf(text: string, { least, words }: CronField): number {
  const position = words?.split(' ').indexOf(text.toLowerCase()) ?? -1;
  if (position >= 0) return least + position;
  return NUMBER.test(text) ? Number(text) : NaN;
}
