import { type Command, Option } from 'commander';
import type { AutomatedField } from '../explain/automated-fields.js';

interface ImagesOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly output: 'text' | 'json';
}

export function register(program: Command): void {
  program
    .command('images')
    .description('print the live value of each field that follows an ImagePolicy')
    .option('--kubeconfig <file>', "cluster to read (default: kubectl's)")
    .option('--context <name>', "the kubeconfig's context (default: the current one)")
    .option('-n, --namespace <name>', 'only this namespace (default: all)')
    .addOption(new Option('-o, --output <format>', 'output format').choices(['text', 'json']).default('text'))
    .action(async ({ kubeconfig, context, namespace = '', output }: ImagesOptions) => {
      const { listAutomatedFields } = await import('../explain/automated-fields.js');
      const { loadContext } = await import('../kube/kubeconfig.js');
      const fields = await listAutomatedFields(loadContext(kubeconfig, context), namespace);
      process.stdout.write(output === 'json' ? `${JSON.stringify({ fields }, undefined, 2)}\n` : asText(fields));
    });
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
    text += `  ${field}${line === undefined ? '' : `, line ${line}`}: ${JSON.stringify(value)} # ${policy}\n`;
  }
  return text;
}
