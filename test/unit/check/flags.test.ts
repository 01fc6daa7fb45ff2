import { expect, test } from 'vitest';
import { folderWith, releaseText, runFluxgate } from '../../support/check.js';

const KUSTOMIZATION =
  'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec: {}\n';
const check = (files, ...args) => runFluxgate(['check', '.', ...args], { cwd: folderWith(files) });

test('--fail-on lowers what gives exit 1', () => {
  const warned = { 'a.yaml': releaseText('  intervall: 1m\n') };
  const skipped = { 'a.yaml': releaseText(), 'template.yaml': releaseText('  {{ include "more" . }}\n') };
  const statuses = (files) => ['deny', 'warn', 'unchecked'].map((level) => check(files, '--fail-on', level).status);
  expect([statuses(warned), statuses(skipped)]).toEqual([
    [0, 1, 1],
    [0, 0, 1],
  ]);
  expect(check(skipped, '--fail-on', 'unchecked').stdout).toContain('template.yaml: skipped: template');
});

test('--exclude leaves files out, and lists them', () => {
  const { status, stdout } = check({ 'old/a.yaml': releaseText('  a: [\n') }, '--exclude', 'old/**', '-o', 'json');
  expect([status, JSON.parse(stdout).skipped]).toEqual([0, [{ file: 'old/a.yaml', reason: 'excluded' }]]);
});

test('--build is mentioned where there is something to build', () => {
  expect(check({ 'a.yaml': KUSTOMIZATION }).stdout).toContain('check --build');
  expect(check({ 'a.yaml': releaseText() }).stdout).not.toContain('--build');
});

test.each([['--offline'], ['--base', 'main']])('%s needs --build', (...args) => {
  expect(check({ 'a.yaml': releaseText() }, ...args)).toMatchObject({
    status: 2,
    stderr: `fluxgate: ${args[0]} needs --build\n`,
  });
});
