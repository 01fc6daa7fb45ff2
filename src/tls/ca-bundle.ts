import type { ApiClient } from '../kube/api-client.js';
import { type JsonObject, listAt, stringAt } from '../syntax/json.js';

const COLLECTIONS = ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'];

/** The `caBundle` fields of both webhook configurations, as read at one moment. */
export class CaBundles {
  private constructor(
    private readonly client: ApiClient,
    private readonly configurations: readonly { path: string; object: JsonObject | undefined }[],
  ) {}

  /** Helm creates the configurations after the pods, so a missing one is no error. */
  static async read(client: ApiClient, name: string): Promise<CaBundles> {
    const paths = COLLECTIONS.map((collection) => `/apis/admissionregistration.k8s.io/v1/${collection}/${name}`);
    return new CaBundles(
      client,
      await Promise.all(paths.map(async (path) => ({ path, object: await client.find(path) }))),
    );
  }

  /** The certificates that the API server trusts now. */
  trusted(): string {
    const text = this.configurations
      .flatMap(({ object }) => listAt(object, 'webhooks'))
      .map((webhook) => Buffer.from(stringAt(webhook, 'clientConfig', 'caBundle') ?? '', 'base64').toString())
      .join('\n');
    return [...new Set(text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g))]
      .map((cert) => `${cert}\n`)
      .join('');
  }

  /** Fails with a conflict when a configuration has changed since it was read. Resolves with whether it wrote. */
  async write(bundle: string): Promise<boolean> {
    const caBundle = Buffer.from(bundle).toString('base64');
    let wrote = false;
    for (const { path, object } of this.configurations) {
      const webhooks = listAt(object, 'webhooks');
      if (webhooks.every((webhook) => stringAt(webhook, 'clientConfig', 'caBundle') === caBundle)) continue;
      const body = {
        metadata: { resourceVersion: stringAt(object, 'metadata', 'resourceVersion') },
        webhooks: webhooks.map((webhook) => ({ name: stringAt(webhook, 'name'), clientConfig: { caBundle } })),
      };
      const contentType = 'application/strategic-merge-patch+json';
      await this.client.call('PATCH', path, { body, contentType, query: { fieldManager: 'fluxgate' } });
      wrote = true;
    }
    return wrote;
  }
}
