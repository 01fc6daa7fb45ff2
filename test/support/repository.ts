import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { inWorkspace } from '../../src/builder/workspace.js';
import { preflight } from '../../src/check/built/preflight.js';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { allObjectsOf } from '../../src/model/build.js';
import { folderWith } from './check.js';
import { program, ROOT } from './programs.js';

export const ENTRY = 'clusters/prod';

// The builder takes its programs from PATH.
process.env.PATH = [...['kustomize', 'helm', 'flux'].map((name) => dirname(program(name))), process.env.PATH].join(
  delimiter,
);

// Results are cached by content, so all tests can share them.
export const CACHE_DIR = join(ROOT, '.tools/build-cache');

/** An object is written as YAML, and a list of objects as a document each. */
export function textsOf(files) {
  const yamlOf = (objects) =>
    objects.map((one) => stringify(one, { version: '1.1', aliasDuplicateObjects: false })).join('---\n');
  const textOf = (content) =>
    typeof content === 'string' || Buffer.isBuffer(content) ? content : yamlOf([content].flat());
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [path, textOf(content)]));
}

/** A folder with these files, as `textsOf` writes them. */
export function repositoryWith(files) {
  return folderWith(textsOf(files));
}

/** A Flux Kustomization in flux-system that builds a path of the checkout. */
export const applying = (name, path, spec = {}) => ({
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { name, namespace: 'flux-system' },
  spec: { interval: '10m', path, prune: true, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec },
});

export function inRepository(root, { entries = [ENTRY], ...flags }, use) {
  const defaults = { root, offline: true, cacheDir: CACHE_DIR, toolTimeout: 120_000 };
  return inWorkspace(
    entries.map((entry) => join(root, entry)),
    { ...defaults, ...flags },
    () => {},
    use,
  );
}

/** The Build of `clusters/prod`. `files` are as for `repositoryWith`, or a folder; `flags` are BuildFlags. */
export function buildRepository(files, flags = {}) {
  const root = typeof files === 'string' ? files : repositoryWith(files);
  return inRepository(root, flags, async (workspace) => {
    const { build } = await workspace.build(workspace.entries[0]);
    // Origins are traced when first read, which needs the workspace open.
    for (const object of allObjectsOf(build)) void [object.file, object.patches];
    for (const patch of build.kustomizations.flatMap(({ patches }) => patches)) patch.selectsNothing();
    return build;
  });
}

/** The report of `check --build`, in this process, with each finding's file as a path from the root. */
export async function checkRepository(files, { policy = defaultPolicy, base, ...flags } = {}) {
  const root = typeof files === 'string' ? files : repositoryWith(files);
  const { report } = await inRepository(root, flags, (workspace) => preflight({ workspace, policy, base }));
  expect(report.failures).toEqual([]);
  const findings = report.findings.map((finding) => ({ ...finding, file: relative(root, finding.file) }));
  const lineOf = ({ file, line }) =>
    existsSync(join(root, file))
      ? readFileSync(join(root, file), 'utf8').split('\n')[line - 1]?.trim()
      : `${file}, which is gone`;
  return { ...report, findings, lineOf };
}

/** The findings of one rule, or of all, each as `severity file:line: message`. */
export async function buildFindings(rule, files, options) {
  const { findings } = await checkRepository(files, options);
  const own = findings.filter((finding) => rule === undefined || finding.rule === rule);
  return own.map(({ severity, file, line, message }) => `${severity} ${file}:${line}: ${message}`);
}
