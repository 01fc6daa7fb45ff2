import { InvalidArgumentError, Option } from 'commander';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** An option such as `--delay 5s`, read as milliseconds. */
export function durationOption(
  flags: string,
  description: string,
  fallback: string,
  { least = '1s', most = '24d' } = {},
): Option {
  const parse = (text: string): number => {
    const milliseconds = parseDuration(text);
    if (milliseconds >= parseDuration(least) && milliseconds <= parseDuration(most)) return milliseconds;
    throw new InvalidArgumentError(`Write a number with ms, s, m, h or d, from ${least} to ${most}.`);
  };
  return new Option(flags, description).argParser(parse).default(parse(fallback), fallback);
}

function parseDuration(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/.exec(text) ?? [];
  return Number(amount) * (UNIT_MS[unit] ?? NaN);
}
