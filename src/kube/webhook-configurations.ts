import type { JsonObject } from '../syntax/json.js';
import type { ApiClient } from './api-client.js';
import { resourceVersionOf } from './objects.js';

export type WebhookType = 'mutating' | 'validating';

/** Without a name, of the collection. */
export function configurationPath(type: WebhookType, name?: string): string {
  const collection = `/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations`;
  return name === undefined ? collection : `${collection}/${name}`;
}

/** Merges `clientConfig` into these entries. Fails with a conflict when the configuration has changed since `read`. */
export async function patchClientConfigs(
  client: ApiClient,
  path: string,
  read: JsonObject | undefined,
  entries: readonly { readonly name?: string }[],
  clientConfig: JsonObject,
): Promise<void> {
  const body = {
    metadata: { resourceVersion: resourceVersionOf(read) },
    webhooks: entries.map(({ name }) => ({ name, clientConfig })),
  };
  const contentType = 'application/strategic-merge-patch+json';
  await client.call('PATCH', path, { body, contentType, query: { fieldManager: 'fluxgate' } });
}
