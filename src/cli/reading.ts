import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Screen } from '../explain/print/layout.js';
import type { Resources } from '../kube/resources.js';
import type { Policy } from '../model/policy.js';
import { wantsColour } from './terminal.js';

// What the commands that only read a cluster have in common.

export interface ReadingOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly output: 'text' | 'json';
  readonly policy?: string;
}

export function withReadingOptions(command: Command, namespaceHelp: string): Command {
  return command
    .option('--kubeconfig <file>', "cluster to read (default: kubectl's)")
    .option('--context <name>', "the kubeconfig's context (default: the current one)")
    .option('-n, --namespace <name>', namespaceHelp, parseNamespace)
    .addOption(new Option('-o, --output <format>', 'output format').choices(['text', 'json']).default('text'));
}

function parseNamespace(text: string): string {
  if (/^(?:[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)?$/.test(text)) return text;
  throw new InvalidArgumentError('A namespace has lower-case letters, digits and hyphens.');
}

export async function openCluster({ kubeconfig, context }: Partial<ReadingOptions>): Promise<Resources> {
  const { ApiClient } = await import('../kube/api-client.js');
  const { loadContext } = await import('../kube/kubeconfig.js');
  const { Resources } = await import('../kube/resources.js');
  return new Resources(new ApiClient(loadContext(kubeconfig, context)));
}

export async function givenPolicy({ policy }: ReadingOptions): Promise<Policy | undefined> {
  const { loadPolicy } = await import('../engine/policy/load.js');
  return policy === undefined ? undefined : loadPolicy(policy);
}

export function screen(): Screen {
  return { colour: wantsColour(), width: (process.stdout.isTTY && process.stdout.columns) || Infinity };
}

/** An error of the network or of the API server does not say on its own what was being tried. */
export function asReadError(error: unknown): Error {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === undefined) return error as Error;
  return new Error(`cannot read the cluster: ${message || code}; check --kubeconfig and --context`, { cause: error });
}
