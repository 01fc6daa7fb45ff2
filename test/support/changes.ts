import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect } from 'vitest';
import { Tracer } from '../../src/check/built/locate.js';
import { preflight } from '../../src/check/built/preflight.js';
import { describeChange } from '../../src/diff/describe-change.js';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { CLI } from './fluxgate.js';
import { mustRun, run } from './processes.js';
import { writeFiles } from './registry.js';
import { CACHE_DIR, ENTRY, inRepository, repositoryWith, textsOf } from './repository.js';
import { verdictOn } from './charts.js';

export const git = (root, ...args) =>
  mustRun('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: root });

/** Writes files as `repositoryWith` does. One that is null is removed. */
export function edit(root, files) {
  const entries = Object.entries(files);
  for (const [path] of entries.filter(([, content]) => content === null)) rmSync(join(root, path));
  writeFiles(root, textsOf(Object.fromEntries(entries.filter(([, content]) => content !== null))));
}

/** A Git repository with `before` committed, and `edits` in its work tree. */
export async function changed(before, edits) {
  const root = repositoryWith(before);
  await git(root, 'init', '-q');
  await git(root, 'add', '-A');
  await git(root, 'commit', '-qm', 'Before');
  edit(root, edits);
  return root;
}

/** The compiled `fluxgate diff`, in that folder. */
export function runDiff(root, args, env = {}) {
  const plain = { ...process.env, FORCE_COLOR: '', NO_COLOR: '', ...env };
  return run(process.execPath, [CLI, 'diff', `--cache-dir=${CACHE_DIR}`, ...args], { cwd: root, env: plain });
}

/** Its JSON for the change since HEAD, with the exit status. */
export async function diffIn(root, ...flags) {
  const { status, stdout, stderr } = await runDiff(root, [
    ENTRY,
    '--base=HEAD',
    '--output=json',
    '--flux-version=2.8',
    ...flags,
  ]);
  if (stderr !== '') throw new Error(`diff in ${relative('.', root)} said: ${stderr}`);
  return { status, ...JSON.parse(stdout) };
}

/** The same in this process, for the findings, the plan and the objects. */
export function planIn(root, flags = {}) {
  return inRepository(root, { fluxVersion: '2.9', ...flags }, async (workspace) => {
    const tracer = new Tracer('');
    const show = ({ change }) => describeChange(change, (spot) => tracer.locate(spot).file);
    const { report, shown } = await preflight({ workspace, policy: defaultPolicy, base: 'HEAD', onlyNew: true, show });
    expect(report.failures).toEqual([]);
    return { findings: report.findings, ...shown[0] };
  });
}

/** As `verdictOn`, for the change. */
export async function verdictOnChange(before, edits) {
  return verdictOn(await changed(before, edits), { base: 'HEAD' });
}
