import type { Command } from 'commander';
import { loadPolicy } from '../engine/policy/load.js';
import { pageOf } from '../engine/rule-page.js';
import type { Level } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import { builtKindsOf, type Need, needOf, type Rule } from '../model/rule.js';
import { nearest } from '../syntax/nearest.js';
import { settingsAround } from './settings-file.js';
import { print } from './terminal.js';

const RUNS_IN: Record<Need, string> = {
  object: 'admission',
  related: 'background',
  data: 'check',
  manifest: 'check',
  file: 'check',
  build: 'build',
  change: 'change',
  ignore: 'check',
};

export function register(program: Command): void {
  program
    .command('rules')
    .description('list the rules, or explain one')
    .argument('[id]', 'the rule to explain')
    .option('--policy <file>', "show this policy file's levels and custom rules (default: those of .fluxgate.yaml)")
    .action(async (id: string | undefined, flags: { policy?: string }) => {
      const settings = flags.policy === undefined ? await settingsAround(['.']) : undefined;
      const policy = settings?.policy ?? (await loadPolicy(flags.policy));
      print(id === undefined ? list(policy) : explain(id, policy));
    });
}

function list(policy: Policy): string {
  const rules = policy.rules.toSorted((one, other) => (one.id < other.id ? -1 : 1));
  const width = Math.max(...rules.map(({ id }) => id.length));
  const row = (id: string, level: string, runsIn: string, summary: string): string =>
    `${id.padEnd(width)}  ${level.padEnd(5)}  ${runsIn.padEnd(10)}  ${summary}\n`;
  const rows = rules.map((rule) => row(rule.id, levelOf(rule, policy), placeOf(rule), rule.summary));
  const footer = '\n`fluxgate check` runs them all. `fluxgate rules ID` explains one.\n';
  return row('RULE', 'LEVEL', 'RUNS IN', 'FINDS') + rows.join('') + footer;
}

function explain(id: string, policy: Policy): string {
  const rule = policy.rules.find((known) => known.id === id);
  if (!rule) {
    const ids = policy.rules.map((known) => known.id);
    const meant = nearest(id, ids);
    throw new Error(`there is no rule "${id}"; ${meant ? `did you mean "${meant}"?` : '`fluxgate rules` lists them'}`);
  }
  const kinds = 'kinds' in rule ? ` Kinds: ${[...rule.kinds, ...builtKindsOf(rule)].join(', ')}.` : '';
  return `${pageOf(rule)}\nLevel: ${levelOf(rule, policy)}. Runs in: ${placeOf(rule)}.${kinds}\n`;
}

function placeOf(rule: Rule): string {
  const isOnlyInBuild = 'kinds' in rule && rule.kinds.length === 0;
  return RUNS_IN[isOnlyInBuild ? 'build' : needOf(rule)];
}

// The level where no namespace's override and no exemption applies.
function levelOf(rule: Rule, policy: Policy): Level {
  return policy.levelOf(rule, { namespace: '', name: '', object: {} });
}
