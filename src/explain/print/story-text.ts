import { printable } from '../../syntax/text.js';
import { describe } from '../judge/chain.js';
import type { FieldStory } from '../story/fields.js';
import type { HeldChange, HeldKey } from '../story/held-values.js';
import type { Source } from '../story/sources.js';
import type { StampStory, Story } from '../story/story.js';
import { inRetrospect, type Upgrade } from '../story/upgrades.js';
import {
  caveatsOf,
  describeFinding,
  describePlace,
  formatCaveats,
  type Paint,
  paintsFor,
  plain,
  type Screen,
  wrap,
} from './layout.js';

interface Branch {
  readonly text: string;
  readonly paint?: Paint;
  readonly branches?: readonly Branch[];
}

// `--output json` has them all.
const MAX_BRANCHES = 30;

export function formatStory(story: Story, screen: Screen): string {
  const paints = paintsFor(screen);
  const section = (text: string, branches: readonly Branch[]): Branch[] =>
    branches.length > 0 ? [{ text, paint: paints.bold, branches }] : [];
  const concerns = story.concerns.map(({ state, reason }) => ({ text: reason, paint: paints[state] }));
  const sections = [
    // The first is the reason above the tree.
    ...section('Also waits for', concerns.slice(1)),
    ...section('Made from', story.sources.map(sourceBranch)),
    ...section('Used by', story.usedBy.map(describe).map(leaf)),
    ...section('Last upgrades', story.upgrades.map(upgradeBranch)),
    ...section('Held back', story.heldValues.map(heldBranch)),
    ...section('Automated fields', story.fields.map(fieldBranch)),
    ...section(
      'Stamps',
      story.stamps.map((stamp) => stampBranch(stamp, story.upgrades)),
    ),
    ...section('Findings', story.findings.map(describeFinding).map(leaf)),
  ];

  const caveats = formatCaveats(caveatsOf(story), screen);
  const lines = [
    `${paints.bold(describe(story))}: ${paints[story.state](story.state)}`,
    ...wrap(story.reason, screen.width),
    ...draw(sections, '', screen),
    // Outside the tree and unwrapped, so that they can be copied.
    ...(story.next.length > 0 ? ['', paints.bold('Next')] : []),
    ...story.next.map((command) => `  ${paints.command(printable(command))}`),
    ...(caveats.length > 0 ? ['', ...caveats] : []),
  ];
  return `${lines.join('\n')}\n`;
}

function draw(all: readonly Branch[], indent: string, screen: Screen): string[] {
  const hidden = all.length - MAX_BRANCHES;
  const shown = hidden > 1 ? [...all.slice(0, MAX_BRANCHES), leaf(`and ${hidden} more; see --output json`)] : all;
  return shown.flatMap(({ text, paint = plain, branches = [] }, position) => {
    const isLast = position === shown.length - 1;
    const below = indent + (isLast ? '   ' : '│  ');
    const [first = '', ...rest] = wrap(text, screen.width - below.length - 2);
    const runOn = below + (branches.length > 0 ? '│ ' : '  ');
    return [
      `${indent}${isLast ? '└─' : '├─'} ${paint(first)}`,
      ...rest.map((line) => runOn + paint(line)),
      ...draw(branches, below, screen),
    ];
  });
}

function leaf(text: string): Branch {
  return { text };
}

function sourceBranch(source: Source): Branch {
  const { revision, revisionInUse, problem } = source;
  const text = [
    describe(source),
    revision && ` at ${revision}`,
    revisionInUse && `, but ${revisionInUse} is in use`,
    problem && `: ${problem}`,
  ];
  return { text: text.filter(Boolean).join(''), branches: source.sources.map(sourceBranch) };
}

function upgradeBranch({ revision, status, time, chartVersion, reasons }: Upgrade): Branch {
  const facts = [`revision ${revision}`, status, time, chartVersion && `chart ${chartVersion}`];
  const branches = reasons.length > 0 ? reasons.map(leaf) : [leaf('no cause is on record')];
  return { text: facts.filter(Boolean).join(', '), branches };
}

function heldBranch({ kind, name, key, changes }: HeldKey): Branch {
  const branches = changes.length > 0 ? changes.map(changeBranch) : [leaf('only comments, quotes or layout differ')];
  return { text: `${kind} ${name}, key ${key}`, branches };
}

function changeBranch({ path, change, deployed, held }: HeldChange): Branch {
  const values = [deployed, held].filter((value) => value !== undefined).map((value) => JSON.stringify(value));
  return leaf(`${path || 'its text'} ${change}${values.length > 0 ? `: ${values.join(' to ')}` : ''}`);
}

function fieldBranch(field: FieldStory): Branch {
  const { value, policy, latest } = field;
  const gives =
    latest === undefined || latest === value ? '' : `, which gives ${latest ? JSON.stringify(latest) : 'nothing'}`;
  return leaf(
    `${describePlace(field)} is ${value === null ? 'not set' : JSON.stringify(value)}, and follows ${policy}${gives}`,
  );
}

function stampBranch({ stamp, state, reason, last }: StampStory, upgrades: readonly Upgrade[]): Branch {
  const told = [reason, ...upgrades.flatMap(({ reasons }) => reasons)];
  const untold = last?.messages.filter((message) => !told.includes(inRetrospect(message)));
  const branches = untold?.map((message) => leaf(`last ${last?.event}: ${message}`));
  return { text: state === 'kept' ? stamp : `${stamp}: ${reason}`, branches };
}
