import { append } from '../../syntax/lists.js';
import { describe } from '../judge/chain.js';
import { STATES } from '../judge/concern.js';
import type { ReleaseStatus, Status } from '../status.js';
import { caveatsOf, describeFinding, formatCaveats, paintsFor, type Screen, wrap } from './layout.js';

// With less room than this beside the columns, the reason goes under them.
const MIN_REASON_WIDTH = 36;

export function formatStatus(status: Status, screen: Screen): string {
  const blocks = [
    table(status.releases, screen),
    findings(status, screen),
    [...wrap(summary(status), screen.width), ...hint(status), ...formatCaveats(caveatsOf(status), screen)],
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? `${lines.join('\n')}\n` : [])).join('\n');
}

/** For `--watch` into a pipe: what is new since the last look. */
export function formatChanges(before: Status, now: Status, screen: Screen): string {
  const keyOf = ({ namespace, name }: ReleaseStatus): string => `${namespace}/${name}`;
  const earlier = new Map(before.releases.map((release) => [keyOf(release), JSON.stringify(release)]));
  const present = new Set(now.releases.map(keyOf));
  const changed = now.releases.filter((release) => earlier.get(keyOf(release)) !== JSON.stringify(release));
  const gone = [...earlier.keys()].filter((key) => !present.has(key));

  const known = new Set(before.findings.map((finding) => JSON.stringify(finding)));
  const told = caveatsOf(before);
  const isBack = now.fluxgate.state === 'running' && before.fluxgate.state !== 'running';
  const lines = [
    ...table(changed, screen, now.releases).slice(1),
    ...gone.map((key) => `${key} is deleted`),
    ...findings({ ...now, findings: now.findings.filter((finding) => !known.has(JSON.stringify(finding))) }, screen),
    ...formatCaveats(
      caveatsOf(now).filter((caveat) => !told.includes(caveat)),
      screen,
    ),
    ...formatCaveats(isBack ? ['fluxgate is running'] : [], screen),
  ];
  return lines.map((line) => `${line}\n`).join('');
}

function table(releases: readonly ReleaseStatus[], screen: Screen, alignedWith = releases): string[] {
  if (releases.length === 0) return [];
  const paints = paintsFor(screen);
  const widthOf = (column: 'namespace' | 'name' | 'state'): number =>
    alignedWith.reduce((widest, release) => Math.max(widest, release[column].length), column.length) + 2;
  const widths = { namespace: widthOf('namespace'), name: widthOf('name'), state: widthOf('state') };
  const identity = (namespace: string, name: string): string =>
    namespace.padEnd(widths.namespace) + name.padEnd(widths.name);
  const used = widths.namespace + widths.name + widths.state;
  const fitsBeside = screen.width - used >= MIN_REASON_WIDTH;

  const rows = releases.flatMap(({ namespace, name, state, reason }) => {
    const start = identity(namespace, name) + paints[state](state);
    if (!fitsBeside) return [start, ...wrap(reason, screen.width - 2).map((line) => `  ${line}`)];
    const [first, ...rest] = wrap(reason, screen.width - used);
    return [start + ' '.repeat(widths.state - state.length) + first, ...rest.map((line) => ' '.repeat(used) + line)];
  });
  const heading = identity('NAMESPACE', 'NAME') + (fitsBeside ? `${'STATE'.padEnd(widths.state)}REASON` : 'STATE');
  return [paints.bold(heading), ...rows];
}

function findings(status: Status, screen: Screen): string[] {
  const byObject = new Map<string, string[]>();
  for (const finding of status.findings) {
    const lines = wrap(`${finding.severity}: ${describeFinding(finding)}`, screen.width - 4);
    lines.forEach((line, index) => append(byObject, describe(finding), (index === 0 ? '  ' : '    ') + line));
  }
  return [...byObject].flatMap(([object, lines]) => [paintsFor(screen).bold(object), ...lines]);
}

function summary({ releases, findings, namespace }: Status): string {
  const counted = (count: number, noun: string): string => `${count || 'no'} ${noun}${count === 1 ? '' : 's'}`;
  const scope = namespace === null ? 'In all namespaces' : `In namespace ${namespace}`;
  const states = STATES.flatMap((state) => {
    const count = releases.filter((release) => release.state === state).length;
    return count > 0 ? `${count} ${state}` : [];
  });
  const detail = states.length > 0 ? ` (${states.join(', ')})` : '';
  return `${scope}: ${counted(releases.length, 'release')}${detail}, ${counted(findings.length, 'finding')}.`;
}

/** On a line of its own, so that it can be copied. */
function hint({ releases: [first] }: Status): string[] {
  return first && first.state !== 'current' ? [`Next: fluxgate explain -n ${first.namespace} ${first.name}`] : [];
}
