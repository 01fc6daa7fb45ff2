import { describeFinding, type Finding, isDenial } from '../model/finding.js';

// The API server cuts every warning to 256 characters once they pass 4,096 in all, and drops what is still too much.
const WARNINGS_BUDGET = 3900;
const MAX_WARNING_LENGTH = 1000;
// Flux copies a denial into a condition, whose message holds 32 KiB.
const DENIAL_BUDGET = 24_000;
const MAX_DENIAL_LENGTH = 2000;

/** Every denial, one a line; undefined when there is none. */
export function denialMessage(findings: readonly Finding[]): string | undefined {
  const denials = findings.filter(isDenial);
  if (denials.length === 0) return undefined;
  const lines = within(DENIAL_BUDGET, MAX_DENIAL_LENGTH, denials);
  const message = denials.length === 1 ? lines.join('') : `${denials.length} faults:\n${lines.join('\n')}`;
  // With `force`, Flux deletes an object whose error has these words, and a message may quote them from a patch.
  return message.replace(/is\simmutable|immutable\sfield/g, (words) => words.replace(/\s/, '\u00a0'));
}

export function warningLines(findings: readonly Finding[]): string[] {
  return within(
    WARNINGS_BUDGET,
    MAX_WARNING_LENGTH,
    findings.filter((finding) => !isDenial(finding)),
  );
}

/** A warning with a control character never reaches the client. */
export function oneLine(finding: Finding, maxLength: number): string {
  const line = describeFinding(finding).replace(/[\p{Cc}\p{Cs}\u2028\u2029]+/gu, ' ');
  if (line.length <= maxLength) return line;
  const ending = `... (${finding.rule})`;
  return line.slice(0, maxLength - ending.length).replace(/\p{Cs}$/u, '') + ending;
}

function within(budget: number, maxLength: number, findings: readonly Finding[]): string[] {
  const lines: string[] = [];
  let left = budget;
  for (const finding of findings) {
    const line = oneLine(finding, maxLength);
    left -= line.length;
    if (left < 0) return [...lines, `and ${findings.length - lines.length} more; \`fluxgate check\` lists them all`];
    lines.push(line);
  }
  return lines;
}
