import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import cases from '../../cases/repositories/index.json' with { type: 'json' };
import { checkRepository } from '../../support/repository.js';

const findingsIn = async (name, twin) =>
  (await checkRepository(resolve('test/cases/repositories', name, twin), { fluxVersion: '2.9' })).findings;

describe.each(cases)('$name', ({ name, atLeast, file, line }) => {
  test('gives one finding, at the line to change', async () => {
    const severity = atLeast === 'deny' ? 'deny' : expect.any(String);
    expect(await findingsIn(name, 'bad')).toMatchObject([{ severity, file, line, cluster: 'clusters/prod' }]);
  });

  test('has a twin that gives none', async () => {
    expect(await findingsIn(name, 'good')).toEqual([]);
  });
});
