import type { BuildFlags } from '../builder/workspace.js';
import { objectIn, objectRowsOf } from '../check/built/objects-shown.js';
import { forGaps, preflight } from '../check/built/preflight.js';
import { describeUnchecked } from '../check/output/unchecked.js';
import { defaultPolicy } from '../engine/policy/default.js';
import { building } from './building.js';
import { objectsText } from './objects-text.js';
import { print } from './terminal.js';
import { complain, endWith } from './verdict.js';

export interface Flags extends BuildFlags {
  readonly only?: string;
  readonly verbose?: boolean;
  readonly output: 'yaml' | 'json';
}

export async function run(entries: readonly string[], flags: Flags): Promise<void> {
  const { report, shown } = await building(entries, flags, (workspace) => {
    if (workspace.entries.length !== 1) throw new Error(`name one entry: ${workspace.entries.join(', ')}`);
    const policy = forGaps(defaultPolicy);
    return preflight({
      workspace,
      policy,
      only: flags.only,
      keepsIgnored: true,
      show: ({ build }) => ({ rows: objectRowsOf(build) }),
    });
  });

  const { findings, unchecked = [], summary } = report;
  for (const { file, line, severity, message } of findings) complain(`${file}:${line}: ${severity}: ${message}`);
  for (const line of describeUnchecked(unchecked, flags.verbose)) complain(`unchecked: ${line}`);
  endWith(summary.denied > 0 ? 1 : 0);

  const items = shown.flatMap(({ rows }) => rows.map(objectIn));
  print(objectsText(items, flags.output));
}
