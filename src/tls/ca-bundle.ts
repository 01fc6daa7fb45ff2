import { listOf, shape, text } from '../flux/view.js';
import type { ApiClient } from '../kube/api-client.js';
import { certificatesIn } from '../kube/trust.js';
import { configurationPath, patchClientConfigs } from '../kube/webhook-configurations.js';
import type { JsonObject } from '../syntax/json.js';

const webhook = shape({ name: text, clientConfig: shape({ caBundle: text }) });
const asConfiguration = shape({ webhooks: listOf(webhook) }).view;

/** The `caBundle` fields of both webhook configurations, as read at one moment. */
export class CaBundles {
  private constructor(
    private readonly client: ApiClient,
    private readonly configurations: readonly { path: string; object: JsonObject | undefined }[],
  ) {}

  /** Helm creates the configurations after the pods, so a missing one is no error. */
  static async read(client: ApiClient, name: string): Promise<CaBundles> {
    const paths = [configurationPath('mutating', name), configurationPath('validating', name)];
    const configurations = paths.map(async (path) => ({ path, object: await client.find(path) }));
    return new CaBundles(client, await Promise.all(configurations));
  }

  /** The certificates that the API server trusts now. */
  trusted(): string {
    const certificates = this.configurations
      .flatMap(({ object }) => asConfiguration(object).webhooks)
      .flatMap(({ clientConfig }) => certificatesIn(Buffer.from(clientConfig.caBundle ?? '', 'base64').toString()));
    return [...new Set(certificates)].map((cert) => `${cert}\n`).join('');
  }

  /** Fails with a conflict when a configuration has changed since it was read. Resolves with whether it wrote. */
  async write(bundle: string): Promise<boolean> {
    const caBundle = Buffer.from(bundle).toString('base64');
    let wrote = false;
    for (const { path, object } of this.configurations) {
      const { webhooks } = asConfiguration(object);
      if (webhooks.every(({ clientConfig }) => clientConfig.caBundle === caBundle)) continue;
      await patchClientConfigs(this.client, path, object, webhooks, { caBundle });
      wrote = true;
    }
    return wrote;
  }
}
