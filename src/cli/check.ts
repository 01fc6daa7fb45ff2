import { type Command, Option } from 'commander';
import { check } from '../check/check.js';
import { readInputs } from '../check/inputs.js';
import { formatGithub } from '../check/output/github.js';
import { formatJson } from '../check/output/json.js';
import { formatSarif } from '../check/output/sarif.js';
import { describeSkipped, formatText } from '../check/output/text.js';
import { loadPolicy } from '../engine/policy/load.js';
import { print, wantsColour } from './terminal.js';

const OUTPUTS = ['text', 'json', 'sarif', 'github'] as const;

interface Flags {
  readonly policy?: string;
  readonly output: (typeof OUTPUTS)[number];
  readonly showStamps?: boolean;
}

export function register(program: Command): void {
  program
    .command('check')
    .description("run the webhook's rules on manifests, without a cluster")
    .argument('<path...>', 'files, folders, or - for standard input')
    .option('--policy <file>', 'the policy file')
    .addOption(new Option('-o, --output <format>', 'the form of the report').choices(OUTPUTS).default('text'))
    .addOption(new Option('--show-stamps', 'also print what the webhook would add on creation'))
    .addHelpText('after', '\nExit status: 0 nothing denied, 1 something denied, 2 could not check.')
    .action(async (paths: string[], flags: Flags) => {
      if (flags.showStamps && flags.output === 'sarif')
        throw new Error('SARIF has no place for stamps; use --output json');
      const policy = await loadPolicy(flags.policy);
      const report = await check(readInputs(paths), policy, flags);
      const { summary, failures } = report;
      const skipped = describeSkipped(summary.skipped);
      if (summary.files === 0) throw new Error(`nothing to check: no Flux manifest in ${paths.join(', ')}.${skipped}`);

      for (const { rule, file, error } of failures) {
        process.stderr.write(`fluxgate: ${rule} failed on ${file} and decided nothing: ${error}\n`);
      }
      const formats = {
        text: () => formatText(report, wantsColour()),
        json: () => formatJson(report),
        sarif: () => formatSarif(report, policy.rules, program.version()),
        github: () => formatGithub(report),
      };
      process.exitCode = summary.denied > 0 ? 1 : 0;
      print(formats[flags.output]());
    });
}
