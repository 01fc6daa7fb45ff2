import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { check } from '../../src/check/check.js';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { CLI } from './fluxgate.js';
import { scratchDir } from './processes.js';

/** Checks texts by file name, or one text, in this process. */
export async function checkTexts(files, policy = defaultPolicy, options = {}) {
  const named = typeof files === 'string' ? { 'manifest.yaml': files } : files;
  const inputs = Object.entries(named).map(([path, text]) => ({ path, text }));
  const report = await check(inputs, policy, options);
  expect(report.failures).toEqual([]);
  return report;
}

/** One rule's findings, each as `line:column field: message`. */
export async function findingsOf(rule, files) {
  const { findings } = await checkTexts(files);
  return findings
    .filter((finding) => finding.rule === rule)
    .map(({ line, column, field, message }) => `${line}:${column} ${field}: ${message}`);
}

/** A folder with these files, removed after the test. */
export function folderWith(files) {
  const { path: folder, remove } = scratchDir();
  onTestFinished(remove);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Runs the compiled command to its end. */
export function runFluxgate(args, { env = {}, ...options } = {}) {
  const plain = { ...process.env, FORCE_COLOR: '', NO_COLOR: '', ...env };
  return spawnSync(process.execPath, [CLI, ...args], { encoding: 'utf8', env: plain, ...options });
}

/** A healthy HelmRelease of seven lines, then more of its spec. */
export function releaseText(spec = '', { name = 'basket', version = 'v2' } = {}) {
  return `apiVersion: helm.toolkit.fluxcd.io/${version}
kind: HelmRelease
metadata:
  name: ${name}
spec:
  interval: 10m
  chartRef: { kind: OCIRepository, name: basket }
${spec}`;
}
