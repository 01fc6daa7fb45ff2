import { rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { chart, configMapOf, verdictOn, withRelease } from '../../support/charts.js';
import { folderWith, runFluxgate } from '../../support/check.js';
import { committed } from '../../support/checkout.js';
import { program } from '../../support/programs.js';
import { applying, checkRepository, repositoryWith } from '../../support/repository.js';

const templates = { 'a.yaml': configMapOf(['a: b']) };
const mapWith = (name, lines) => configMapOf(lines, name, '  namespace: default\n');
const APPS = { 'clusters/prod/apps.yaml': applying('apps', './apps') };

test.each([
  ['false for a subchart', { db: false }, { files: chart({ name: 'db', templates: {} }, 'charts/db') }, 'db'],
  ['a library chart', {}, { type: 'library' }, 'library'],
])('Helm refuses %s, and that is denied', async (_, values, ofChart, words) => {
  const verdict = await verdictOn(withRelease({ values }, { templates, ...ofChart }));
  expect(verdict).toEqual([expect.stringMatching(new RegExp(`^deny .*${words}`))]);
});

test.each([
  ['Latin-1', Buffer.from(mapWith('a', ['a: Ren\xe9']), 'latin1'), 'UTF-8'],
  ['an escaped control character', mapWith('a', ['a: "\\x9b"']), 'control character'],
])('a manifest with %s is named, with the cause', async (_, manifest, words) => {
  const { findings } = await checkRepository({ ...APPS, 'apps/a.yaml': manifest });
  expect(findings).toMatchObject([{ severity: 'deny', file: 'apps/a.yaml', message: expect.stringContaining(words) }]);
});

test.each([
  ['kustomize', 'build', 'echo "Error: open a.yaml: too many open files" >&2; exit 1'],
  ['helm', 'template', 'kill -9 $$'],
])("the machine's failure of %s gives exit 2, and is not remembered", (tool, verb, failure) => {
  const cwd = repositoryWith(withRelease({}, { templates }));
  const folder = folderWith({ failing: '' });
  const script = `#!/bin/sh\nif [ "$1" = ${verb} ] && [ -e ${folder}/failing ]; then ${failure}; fi\nexec ${program(tool)} "$@"\n`;
  writeFileSync(join(folder, tool), script, { mode: 0o755 });
  const args = ['check', '--build', 'clusters/prod', '--root=.', '--offline', `--cache-dir=${folder}/cache`];
  const check = () => runFluxgate(args, { cwd, env: { PATH: folder + delimiter + process.env.PATH } });
  expect(check()).toMatchObject({
    status: 2,
    stdout: expect.stringContaining(' 0 denied'),
    stderr: expect.stringContaining(`incomplete: ${tool}`),
  });
  rmSync(join(folder, 'failing'));
  expect(check()).toMatchObject({ status: 0, stdout: expect.stringContaining('1 release') });
});

test('a new fault is denied behind a thousand old ones', async () => {
  const unquoted = Array.from({ length: 10 }, (_, at) => `key${at}: 1`);
  const old = Array.from({ length: 100 }, (_, at) => mapWith(`old-${at}`, unquoted));
  const root = await committed({ ...APPS, 'apps/old.yaml': old.join('---\n') });
  writeFileSync(join(root, 'apps/recent.yaml'), mapWith('recent', ['key: 1']));
  const { findings } = await checkRepository(root, { base: 'HEAD' });
  expect(findings.filter(({ severity }) => severity === 'deny')).toMatchObject([{ name: 'recent' }]);
});
