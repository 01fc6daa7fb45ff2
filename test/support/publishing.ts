import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { run } from './processes.js';
import { ROOT } from './programs.js';

export const WORKFLOW = join(ROOT, '.github/workflows/publish.yaml');
export const workflow = parse(readFileSync(WORKFLOW, 'utf8'));
export const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** The text with each `${{ expression }}` replaced. Throws for one that has no value. */
export const expand = (text, values) =>
  text.replace(/\$\{\{ (\S+) \}\}/g, (_, expression) => {
    if (!(expression in values)) throw new Error(`no value for ${expression}`);
    return values[expression];
  });

/** Runs a step's script as GitHub's runner does. */
export function runStep(name, { cwd, env, values = {} }) {
  const isIt = (step) => step.name === name;
  const job = Object.values(workflow.jobs).find(({ steps }) => steps.some(isIt));
  const step = job.steps.find(isIt);
  const written = Object.entries({ ...workflow.env, ...job.env, ...step.env });
  const own = Object.fromEntries(written.map(([variable, text]) => [variable, expand(text, values)]));
  return run('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], { cwd, env: { ...own, ...env } });
}
