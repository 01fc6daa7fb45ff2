import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { CLI } from './fluxgate.js';
import { eventually, run, scratchDir } from './processes.js';
import { ROOT } from './programs.js';

const ELLIPSIS = '…';

/** A page's sections by heading. */
export function sectionsOf(page) {
  const sections = readFileSync(join(ROOT, page), 'utf8').split(/^## /m).slice(1);
  return new Map(sections.map((text) => [text.slice(0, text.indexOf('\n')), text]));
}

export const SECTIONS = sectionsOf('docs/first-ten-minutes.md');

/** A reader in an empty folder, with `fluxgate` and these programs on PATH. Call it inside a test. */
export function startReader({ programs = {}, env = {} } = {}) {
  const scratch = scratchDir();
  onTestFinished(scratch.remove);
  const bin = join(scratch.path, '.bin');
  mkdirSync(bin);
  for (const [name, words] of Object.entries({ fluxgate: [process.execPath, CLI], ...programs })) {
    const quoted = words.map((word) => `'${word}'`).join(' ');
    writeFileSync(join(bin, name), `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o755 });
  }
  const options = { cwd: scratch.path, env: { ...env, PATH: bin + delimiter + process.env.PATH } };

  let lastStatus = 0;
  async function type(command, shown) {
    // Each command has its own shell, so `$?` is handed on.
    const { status, stdout } = await run('sh', ['-c', `exec 2>&1; (exit ${lastStatus}); ${command}`], options);
    lastStatus = status;
    expect(stdout.trimEnd(), `$ ${command}`).toMatch(patternOf(shown));
  }

  return {
    folder: scratch.path,
    type,
    /** Saves a section's files, types its commands, and compares what they print with the page. */
    async follow(heading, sections = SECTIONS) {
      const section = sections.get(heading);
      for (const [, name, text] of section.matchAll(/^```yaml title="(.+?)"\n(.*?)^```$/gms)) {
        writeFileSync(join(scratch.path, name), text);
      }
      const steps = stepsOf(section);
      expect(steps.length, `commands under "${heading}"`).toBeGreaterThan(0);
      for (const { command, shown } of steps) {
        // The leader records an Event a moment after the write.
        if (command.startsWith('kubectl events')) await eventually(() => type(command, shown));
        else await type(command, shown);
      }
    },
  };
}

function stepsOf(section) {
  const blocks = [...section.matchAll(/^```console\n(.*?)^```$/gms)];
  const steps = blocks.flatMap(([, text]) => text.split(/^\$ /m).slice(1));
  return steps.map((step) => {
    const [command, ...output] = step.split('\n');
    return { command, shown: output.join('\n').trimEnd() };
  });
}

/** The whole output must match. An ellipsis stands for a part of one line or, alone on its line, for whole lines. */
function patternOf(shown) {
  const escaped = shown.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const lines = escaped.split('\n').map((line) => (line === ELLIPSIS ? '[^]+' : line.replaceAll(ELLIPSIS, '.+')));
  return new RegExp(`^${lines.join('\n')}$`);
}
