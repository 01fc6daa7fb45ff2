import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { CachedRuns } from '../../../src/builder/cached-runs.js';
import { readKustomize } from '../../../src/builder/kustomize/adapter/read.js';
import { CannotCheck } from '../../../src/builder/stop.js';
import { adapted, FAILURES, PRIVATE, RECORDING } from '../../support/tool-failures.js';

const recorded = JSON.parse(readFileSync(RECORDING, 'utf8'));

test.each(FAILURES)('$id', (failure) => {
  const result = adapted(failure, recorded[failure.id]);
  expect(result).toMatchObject(failure.result);
  expect(JSON.stringify({ ...result, output: undefined })).not.toContain(PRIVATE);
});

describe('a later run', () => {
  /** Each call is a run of fluxgate on one cache, in which kustomize would end as that recording says. */
  function runsOnOneCache() {
    const entries = new Map();
    const cache = {
      get: (key) => entries.get(key.toString('hex')),
      set: (key, text) => entries.set(key.toString('hex'), text),
    };
    return (name) => {
      const tools = { failures: new Set() };
      const run = vi.fn(() => Promise.resolve(recorded[`kustomize: ${name}`]));
      const read = (ended) => readKustomize(ended, () => []);
      const result = new CachedRuns('kustomize', tools, cache).resultOf({ digest: Buffer.from('a'), run, read });
      return { result, run, failures: tools.failures };
    };
  }

  test("does not get the machine's failure from the cache", async () => {
    const start = runsOnOneCache();
    const first = start('a full disk');
    await expect(first.result).rejects.toThrow(CannotCheck);
    expect([...first.failures]).toEqual(['kustomize cannot run: no space left on device']);
    expect(await start('a sound folder').result).toMatchObject({ type: 'printed' });
  });

  test('gets a refusal from the cache', async () => {
    const start = runsOnOneCache();
    await start('no name').result;
    const { result, run } = start('a sound folder');
    expect(await result).toMatchObject({ type: 'unnamed-object' });
    expect(run).not.toHaveBeenCalled();
  });
});
