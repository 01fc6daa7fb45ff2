import { setTimeout as sleep } from 'node:timers/promises';
import { policyFrom } from '../../engine/policy/load.js';
import { nameOf } from '../../flux/metadata.js';
import { listOf, map, shape, text } from '../../flux/view.js';
import { type ApiClient, hasCode } from '../../kube/api-client.js';
import { ageOf, asLease, leasePath, unreachedOf } from '../../kube/lease.js';
import { resourceVersionOf } from '../../kube/objects.js';
import { configurationPath, type WebhookType } from '../../kube/webhook-configurations.js';
import type { Policy } from '../../model/policy.js';
import type { Phase } from '../../model/probe.js';
import { isObject, type JsonObject, stringAt } from '../../syntax/json.js';

/** Whether fluxgate is at work in the cluster. */
export interface Health {
  readonly state: 'running' | 'not-installed' | 'not-answering' | 'unknown';
  readonly reason: string;
}

export interface Installation {
  readonly health: Health;
  /** Undefined when the user may not read it, or fluxgate was not installed by the chart. */
  readonly policy?: Policy;
}

const LEASES = '/apis/coordination.k8s.io/v1';
const DEFAULT_NAME = 'fluxgate';
const FORBIDDEN = Symbol('forbidden');

// A Lease that looks older than this is not put down to the user's clock.
const MAX_CLOCK_SKEW_MS = 600_000;
const MAX_SECOND_LOOK_MS = 5000;

const WHEN_UNREACHED: Record<Phase, string> = { mutate: 'no stamp moves', validate: 'no rule is applied' };

const asList = shape({ items: listOf(map) }).view;
const asConfiguration = shape({
  webhooks: listOf(shape({ name: text, clientConfig: shape({ service: shape({ namespace: text }) }) })),
}).view;

type Read = JsonObject | undefined | typeof FORBIDDEN;

/** The webhook configuration gives the name and the namespace of the Lease and of the policy's ConfigMap. */
export async function findInstallation(client: ApiClient): Promise<Installation> {
  const configuration = await findConfiguration(client);
  if (configuration === FORBIDDEN) return { health: unknown('its webhook configuration') };
  if (!configuration) {
    const reason = 'fluxgate is not installed in this cluster: it has no webhook here, so no stamp moves';
    return { health: { state: 'not-installed', reason } };
  }
  const name = nameOf(configuration);
  const namespace = asConfiguration(configuration).webhooks[0]?.clientConfig.service.namespace;
  const [health, policy] = await Promise.all([
    checkLeader(() => findLease(client, namespace, name)),
    namespace === undefined ? undefined : readPolicy(client, namespace, name),
  ]);
  return { health, policy };
}

async function findConfiguration(client: ApiClient): Promise<Read> {
  const mutating = await findOfType(client, 'mutating');
  if (mutating !== FORBIDDEN) return mutating;
  // The chart lets `statusReaders` read this one, which holds no token. fluxgate can be installed without it.
  return (await findOfType(client, 'validating')) ?? FORBIDDEN;
}

async function findOfType(client: ApiClient, type: WebhookType): Promise<Read> {
  const list = await read(client, configurationPath(type));
  // A right may be limited to one name.
  if (list === FORBIDDEN) return (await read(client, configurationPath(type, DEFAULT_NAME))) ?? FORBIDDEN;
  const isOurs = (item: unknown): boolean =>
    asConfiguration(item).webhooks.some(({ name }) => name?.endsWith('.fluxgate.dev'));
  return asList(list).items.find(isOurs);
}

/** A webhook that is reached by URL does not say where its Lease is. */
async function findLease(client: ApiClient, namespace: string | undefined, name: string): Promise<Read> {
  if (namespace !== undefined) return read(client, leasePath(namespace, name));
  const list = await read(client, `${LEASES}/leases?fieldSelector=metadata.name%3D${name}`);
  if (list === FORBIDDEN) return list;
  const leases = asList(list).items.filter(isObject);
  return leases.toSorted((one, other) => ageOf(one) - ageOf(other))[0];
}

async function checkLeader(readLease: () => Promise<Read>): Promise<Health> {
  const lease = await readLease();
  if (lease === FORBIDDEN) return unknown('its Lease');
  const { holderIdentity, leaseDurationSeconds = 0, renewTime } = asLease(lease).spec;
  if (!holderIdentity) return notAnswering('no replica holds its Lease');

  const reported = reportedIn(lease);
  const durationMs = leaseDurationSeconds * 1000;
  if (ageOf(lease) <= durationMs) return reported;
  if (ageOf(lease) <= MAX_CLOCK_SKEW_MS) {
    // The leader renews five times in a duration, whatever the clocks say.
    await sleep(Math.min(durationMs / 3, MAX_SECOND_LOOK_MS));
    if (resourceVersionOf(await readLease()) !== resourceVersionOf(lease)) return reported;
  }
  return notAnswering(`its Lease was last renewed at ${renewTime?.replace(/\.\d+/, '')}`);
}

/** What a leader that is at work says. */
function reportedIn(lease: JsonObject | undefined): Health {
  const unreached = unreachedOf(lease);
  if (unreached.length === 0) return { state: 'running', reason: 'its leader is renewing the Lease' };
  const effects = unreached.map((phase) => WHEN_UNREACHED[phase]).join(' and ');
  const advice = 'check the NetworkPolicy, the Service and the webhook configurations';
  return {
    state: 'not-answering',
    reason: `fluxgate is not answering: the API server does not reach its webhook, so ${effects}; ${advice}`,
  };
}

async function readPolicy(client: ApiClient, namespace: string, name: string): Promise<Policy | undefined> {
  const configMap = await read(client, `/api/v1/namespaces/${namespace}/configmaps/${name}`);
  const file = stringAt(configMap, 'data', 'policy.yaml');
  // It may be wrong, or of a later release. Neither must keep an operator from seeing the releases.
  return file === undefined ? undefined : policyFrom(file, `${namespace}/${name}`).catch(() => undefined);
}

function notAnswering(evidence: string): Health {
  return {
    state: 'not-answering',
    reason: `fluxgate is not answering: ${evidence}, so no stamp moves until it is back`,
  };
}

function unknown(what: string): Health {
  return { state: 'unknown', reason: `it is not known whether fluxgate is running, since you may not read ${what}` };
}

function read(client: ApiClient, path: string): Promise<Read> {
  return client.find(path).catch((error: unknown): Read => {
    if (hasCode(error, 403)) return FORBIDDEN;
    throw error;
  });
}
