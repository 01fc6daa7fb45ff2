import { cpSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import cases from '../../cases/repositories/index.json' with { type: 'json' };
import { git } from '../../support/changes.js';
import { folderWith } from '../../support/check.js';
import { checkRepository } from '../../support/repository.js';

/** A mistake that lies in a change has the repository before it too. */
async function findingsIn(name, twin) {
  const folderOf = (side) => resolve('test/cases/repositories', name, side);
  if (!existsSync(folderOf('before'))) return (await checkRepository(folderOf(twin), { fluxVersion: '2.9' })).findings;
  const root = folderWith({});
  cpSync(folderOf('before'), root, { recursive: true });
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Before']]) await git(root, ...args);
  cpSync(folderOf(twin), root, { recursive: true });
  return (await checkRepository(root, { fluxVersion: '2.9', base: 'HEAD' })).findings;
}

describe.each(cases)('$name', ({ name, atLeast, file, line }) => {
  test('gives one finding, at the line to change', async () => {
    const severity = atLeast === 'deny' ? 'deny' : expect.any(String);
    expect(await findingsIn(name, 'bad')).toMatchObject([{ severity, file, line, cluster: 'clusters/prod' }]);
  });

  test('has a twin that gives none', async () => {
    expect(await findingsIn(name, 'good')).toEqual([]);
  });
});
