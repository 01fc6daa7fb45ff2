import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findProgram } from '../../builder/tools.js';
import { settingsAround } from '../settings-file.js';
import type { Event } from './event.js';
import type { Inputs } from './inputs.js';

const CLI = fileURLToPath(new URL('../main.js', import.meta.url));

export interface Review {
  readonly status: number;
  /** Markdown. Empty without a base, and where the run ended before it had a report. */
  readonly summary: string;
  readonly complaints: string;
}

/** One run of the command, whose annotations go straight to the log. */
export async function review(inputs: Inputs, event: Event): Promise<Review> {
  if (event.name === 'pull_request_target') demandPullRequest(inputs);
  const flags = await flagsOf(inputs, event);
  const folder = mkdtempSync(join(tmpdir(), 'fluxgate-action-'));
  try {
    const file = join(folder, 'summary.md');
    const command = inputs.base ? ['diff', `--base=${inputs.base}`, `--report=markdown=${file}`] : ['check', '--build'];
    const { status, signal, stderr } = spawnSync(
      process.execPath,
      [CLI, ...command, ...flags, '--', ...inputs.entries],
      {
        // The token is for the comment. Under this name it would reach credential helpers.
        env: { ...process.env, INPUT_TOKEN: undefined },
        stdio: ['ignore', 'inherit', 'pipe'],
        encoding: 'utf8',
        maxBuffer: Infinity,
      },
    );
    const summary = existsSync(file) ? readFileSync(file, 'utf8') : '';
    return { status: status ?? 2, summary, complaints: signal ? `${stderr}fluxgate: ended by ${signal}\n` : stderr };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function flagsOf(inputs: Inputs, { mayBeFork }: Event): Promise<string[]> {
  const failOn = inputs.failOn ?? (await defaultFailOn(inputs));
  const flags = ['--output=github', ...inputs.exclude.map((glob) => `--exclude=${glob}`)];
  if (inputs.policy) flags.push(`--policy=${inputs.policy}`);
  if (failOn) flags.push(`--fail-on=${failOn}`);
  if (inputs.offline) flags.push('--offline');
  if (mayBeFork) flags.push('--no-logins');
  return flags;
}

/** Many real mistakes are only warnings, and few sound changes bring a new one. */
async function defaultFailOn({ base, entries }: Inputs): Promise<string | undefined> {
  if (!base) return undefined;
  const settings = await settingsAround(entries.length > 0 ? entries : ['.']);
  return settings?.build.failOn ? undefined : 'warn';
}

/** Under this event actions/checkout takes the target's commit by default, so that any pull request would pass. */
function demandPullRequest({ entries: [entry = '.'] }: Inputs): void {
  const git = findProgram('git');
  const head = git && spawnSync(git, ['-C', entry, 'rev-parse', 'HEAD'], { encoding: 'utf8' }).stdout.trim();
  if (head && head === process.env.GITHUB_SHA)
    throw new Error(
      'the checkout lacks the pull request; give actions/checkout "ref: ${{ github.event.pull_request.head.sha }}"',
    );
}
