import picocolors from 'picocolors';
import { append } from '../../syntax/lists.js';
import type { State } from '../judge/concern.js';
import type { StoredFinding } from '../judge/stored-findings.js';
import type { Status } from '../status.js';
import { printable } from '../../syntax/text.js';

export interface Screen {
  readonly colour: boolean;
  /** Infinity when the output is no terminal, so that `grep` finds whole lines. */
  readonly width: number;
}

export type Paint = (text: string) => string;
export const plain: Paint = (text) => text;

// Narrower than this, wrapping makes a text harder to read than letting it run on.
const MIN_WIDTH = 30;

export function paintsFor({ colour }: Screen): Record<State | 'bold' | 'dim' | 'command', Paint> {
  const { red, yellow, cyan, green, dim, bold } = picocolors.createColors(colour);
  const attention = { failing: red, 'values-held': yellow, 'chart-stale': yellow, 'upgrade-owed': yellow };
  return { ...attention, waiting: cyan, suspended: dim, current: green, bold, dim, command: cyan };
}

/** Breaks at spaces only, so that a commit or a name can be copied. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of printable(text).split(' ')) {
    const last = lines.at(-1);
    if (last === undefined || last.length + 1 + word.length > Math.max(width, MIN_WIDTH)) lines.push(word);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines;
}

export function describePlace({ field, line }: { field: string; line?: number }): string {
  return line === undefined ? field : `${field}, line ${line}`;
}

export function describeFinding(finding: StoredFinding): string {
  return `${describePlace(finding)}: ${finding.message} (${finding.rule})`;
}

/** What the reader must know to trust the rest. */
export function caveatsOf(report: Pick<Status, 'fluxgate' | 'stampsDue' | 'unreadable'>): string[] {
  const { fluxgate, stampsDue, unreadable } = report;
  const caveats = fluxgate.state === 'running' ? [] : [fluxgate.reason];
  if (stampsDue > 0 && (fluxgate.state === 'running' || fluxgate.state === 'unknown')) {
    const objects = stampsDue === 1 ? '1 object' : `${stampsDue} objects`;
    const trouble = fluxgate.state === 'running' ? 'its webhook is' : 'it is not installed or';
    caveats.push(`fluxgate has yet to stamp ${objects}; if that lasts, ${trouble} not answering`);
  }
  return [...caveats, ...byPlace(unreadable)];
}

/** "you may not list a in namespace n" and the same for b make one sentence. */
function byPlace(refusals: readonly string[]): string[] {
  const groups = new Map<string, string[]>();
  for (const refusal of refusals) {
    const [, start = refusal, resource = '', end = ''] = /^(you may not \w+ )(\S+)( in .*)$/.exec(refusal) ?? [];
    append(groups, `${start}\n${end}`, resource);
  }
  return [...groups].map(([frame, resources]) => frame.replace('\n', resources.join(', ')));
}

export function formatCaveats(caveats: readonly string[], screen: Screen): string[] {
  const paint = paintsFor(screen)['values-held'];
  return caveats.flatMap((caveat) =>
    wrap(caveat, screen.width - 6).map((line, index) => (index === 0 ? `${paint('Note:')} ${line}` : `      ${line}`)),
  );
}
