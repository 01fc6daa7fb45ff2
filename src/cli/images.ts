import type { Command } from 'commander';
import type { AutomatedField } from '../explain/automated-fields.js';
import { jsonReport } from '../syntax/output-text.js';
import { printable } from '../syntax/text.js';
import { type ReadingOptions, withReadingOptions } from './reading.js';
import { print } from './terminal.js';

export function register(program: Command): void {
  const command = program
    .command('images')
    .description('print the live value of each field that follows an ImagePolicy');
  withReadingOptions(command, 'only this namespace (default: all)').action(run);
}

async function run({ kubeconfig, context, namespace = '', output }: ReadingOptions): Promise<void> {
  const { listAutomatedFields } = await import('../explain/automated-fields.js');
  const { loadContext } = await import('../kube/kubeconfig.js');
  const fields = await listAutomatedFields(loadContext(kubeconfig, context), namespace);
  print(output === 'json' ? jsonReport({ fields }) : asText(fields));
}

// Values are quoted, so that a tag such as 1.10 can be pasted into YAML as it is.
function asText(fields: readonly AutomatedField[]): string {
  if (fields.length === 0) return 'No field follows an ImagePolicy.\n';
  let text = '';
  let lastHeading = '';
  for (const { kind, namespace, name, field, line, value, policy } of fields) {
    const heading = `${kind} ${namespace}/${name}\n`;
    if (heading !== lastHeading) text += heading;
    lastHeading = heading;
    const place = line === undefined ? field : `${field}, line ${line}`;
    text += `  ${printable(`${place}: ${JSON.stringify(value)} # ${policy}`)}\n`;
  }
  return text;
}
