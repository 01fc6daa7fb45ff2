import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';

const WATCHDOG = new URL('../../dist/cli/watchdog.js', import.meta.url).href;

function watch(work, { limitMs = 1, flags = [] } = {}) {
  const script = `import { watched } from '${WATCHDOG}';
    process.on('exit', () => console.log('cleaned up'));
    await watched(${limitMs}, async () => { ${work} });`;
  const options = { encoding: 'utf8', timeout: 55_000, killSignal: 'SIGKILL' };
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [...flags, '--input-type=module', '-e', script],
    options,
  );
  return { status, stdout, stderr };
}

describe("fluxgate's own work", () => {
  it.each([
    ['a loop', 'for (;;);'],
    ['a pattern', '/(a+)+b/.test("a".repeat(99))'],
  ])('ends with exit 2 and one line when %s keeps it busy', (_, work) => {
    expect(watch(work)).toEqual({
      status: 2,
      stdout: 'cleaned up\n',
      stderr: 'fluxgate: one step of its own work on this repository took over 2 s; raise --tool-timeout\n',
    });
  });

  it('ends the same way before it fills the heap', () => {
    const options = { limitMs: 600_000, flags: ['--max-old-space-size=400'] };
    const { status, stderr } = watch('for (const all = []; ; all.push([all.length]));', options);
    expect({ status, stderr }).toMatchObject({ status: 2, stderr: expect.stringContaining('--max-old-space-size') });
  });

  it('is not ended while it is blocked and uses no CPU', () => {
    const blocked = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000)';
    expect(watch(blocked)).toEqual({ status: 0, stdout: 'cleaned up\n', stderr: '' });
  });
});
