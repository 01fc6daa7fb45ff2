#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Command, CommanderError } from 'commander';
import { printable } from '../syntax/text.js';

// Exit 1 means that `check` denied something, so every failure to run is 2.
const COULD_NOT_RUN = 2;

// Only the command that is asked for is loaded: `check` must not pay for the Kubernetes client.
const COMMANDS = ['serve', 'check', 'build', 'diff', 'rules', 'proxy', 'status', 'explain', 'images', 'completion'];

// Node 20 optimizes code that is about to end, which costs a short run a quarter of its CPU time. This waits eight
// times as long, which would only slow a server. Later versions lack the flag.
const isServer = ['serve', 'proxy'].includes(process.argv[2] ?? '');
if (!isServer && process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');

const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
const { version, description } = JSON.parse(manifest) as { version: string; description: string };
const program = new Command('fluxgate').description(description).version(version).exitOverride();
program.enablePositionalOptions();
// A hook passes the repository's file names as arguments.
program.configureOutput({ outputError: (text, write) => write(`${printable(text).trimEnd()}\n`) });

try {
  const asked = COMMANDS.filter((name) => name === process.argv[2]);
  // Help and completion, whose own command is `__complete`, need them all.
  for (const name of asked.length > 0 ? asked : COMMANDS) {
    const { register } = (await import(`./${name}.js`)) as { register: (program: Command) => void };
    register(program);
  }
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : COULD_NOT_RUN);
  process.stderr.write(`fluxgate: ${linesOf(error).map(printable).join('\n')}\n`);
  process.exit(COULD_NOT_RUN);
}

/** A line break within a message may be the repository's, so only an AggregateError has several lines. */
function linesOf(error: unknown): string[] {
  if (error instanceof AggregateError && error.errors.length > 0) return error.errors.flatMap(linesOf);
  return [error instanceof Error ? error.message : String(error)];
}
