import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { watchPolicy } from '../../../../src/engine/policy/watch.js';

/** A folder laid out as the kubelet lays out a ConfigMap volume. */
function volume(text) {
  const folder = mkdtempSync(join(tmpdir(), 'fluxgate-policy-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  let version = 0;
  const swap = (next) => {
    const name = `..${version++}`;
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, 'policy.yaml'), next);
    symlinkSync(name, join(folder, '..data_tmp'));
    renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
  };
  swap(text);
  symlinkSync('..data/policy.yaml', join(folder, 'policy.yaml'));
  return { file: join(folder, 'policy.yaml'), swap };
}

async function watched(file) {
  const events = [];
  const watch = await watchPolicy(file, {
    onReload: (policy) => events.push(`audit ${policy.audit}`),
    onError: (error) => events.push(error.message),
    onSkipped: (notice) => events.push(notice),
  });
  onTestFinished(() => watch.stop());
  return { watch, events };
}

test('a wrong file stops the start', async () => {
  await expect(watched(volume('audit: 1').file)).rejects.toThrow('policy.yaml:1:1: audit: write true or false');
});

test('a symlink swap is followed, and a wrong or missing file leaves the last good policy', async () => {
  const { file, swap } = volume('audit: false');
  const { watch, events } = await watched(file);

  swap('audit: true');
  await expect.poll(() => watch.current().audit).toBe(true);
  swap('audit: maybe');
  await expect.poll(() => events.length).toBe(2);
  rmSync(file);
  await expect.poll(() => events.length).toBe(3);
  expect(watch.current().audit).toBe(true);

  writeFileSync(file, 'audit: false');
  await expect.poll(() => watch.current().audit).toBe(false);
  expect(events).toEqual([
    'audit true',
    expect.stringContaining('write true or false'),
    expect.stringContaining('no such file'),
    'audit false',
  ]);
});

test('a stopped watch reads no more', async () => {
  const { file, swap } = volume('audit: false');
  const { watch, events } = await watched(file);
  watch.stop();
  swap('audit: true');
  await sleep(1500);
  expect(events).toEqual([]);
});

test('says once which rules name kinds that admission never sees', async () => {
  const rule = (kinds) => `customRules: [{id: ours, kinds: [${kinds}], expression: 'true'}]`;
  const { file, swap } = volume(rule('HelmRelease, Deployment'));
  const { events } = await watched(file);
  expect(events).toEqual([expect.stringMatching(/^skipped here.*: ours on Deployment$/)]);

  swap(`${rule('HelmRelease, Deployment')}\naudit: true`);
  await expect.poll(() => events.slice(1), { timeout: 10_000 }).toEqual(['audit true']);
  swap(rule('Job'));
  await expect.poll(() => events.at(-1), { timeout: 10_000 }).toMatch(/: ours on Job$/);
});
