import { namespaceOf } from '../../flux/metadata.js';
import type { BuildFault } from '../../model/build.js';
import { formatId } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import { type Json, type JsonObject, listAt, numberAt, stringAt, valueAt } from '../../syntax/json.js';
import { someOf } from '../../syntax/lists.js';
import { judgedLinksOf } from './broken-links.js';
import { namesAt } from './fields.js';
import { inventoryOf } from './inventory.js';
import type { Link } from './links.js';
import { faultOfPart, isKnown, mayDiffer, missingPartsOf } from './missing-parts.js';

const EFFECT = 'the route is not accepted';

export const listenerMissing: BuildRule = {
  id: 'listener-missing',
  summary: "No listener of a route's Gateway has its section name, port or host, or admits its namespace",
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    for (const missing of missingPartsOf(build, 'Gateway')) yield faultOfPart(missing, 'listener', EFFECT);
    const inventory = inventoryOf(build);
    for (const link of judgedLinksOf(build).filter(
      ({ kind, field }) => kind === 'Gateway' && field[1] === 'parentRefs',
    )) {
      const [gateway, second] = inventory.targetsOf(link);
      if (!gateway || second || mayDiffer(link.owner) || mayDiffer(inventory.makerOf(gateway))) continue;
      const refusal = refusalOf(link, gateway.maker);
      if (!refusal) continue;
      const message = `no listener of Gateway "${link.name}" ${refusal.lack}, so ${EFFECT}; ${refusal.advice}`;
      yield { object: link.owner, field: refusal.field, message, evidence: `${formatId(link)} ${refusal.lack}` };
    }
  },
};

interface Refusal extends Pick<BuildFault, 'field'> {
  readonly lack: string;
  readonly advice: string;
}

function refusalOf(
  { owner: { value: route }, field, parts: [section] }: Link,
  gateway: JsonObject,
): Refusal | undefined {
  const named = listAt(gateway, 'spec', 'listeners').filter(
    (one) => !section || stringAt(one, 'name') === section.name,
  );
  if (named.length === 0) return undefined;

  const portField = [...field.slice(0, -1), 'port'];
  const port = numberAt(route, ...portField);
  const onPort = named.filter((one) => port === undefined || (numberAt(one, 'port') ?? port) === port);
  if (onPort.length === 0) return { field: portField, lack: `has the port ${port}`, advice: offer(named, 'port') };

  const isBeside = namespaceOf(route) === namespaceOf(gateway) || !isKnown(namespaceOf(gateway) + namespaceOf(route));
  const open = onPort.filter(
    (one) => isBeside || (stringAt(one, 'allowedRoutes', 'namespaces', 'from') ?? 'Same') !== 'Same',
  );
  if (open.length === 0) {
    const advice = "set the listener's allowedRoutes.namespaces.from to All or Selector";
    return { field, lack: `admits routes of namespace "${namespaceOf(route)}"`, advice };
  }

  const hosts = namesAt(route, 'spec.hostnames[]');
  const [first] = hosts;
  if (!first || open.some((one) => hosts.some(({ name }) => mayOverlap(name, stringAt(one, 'hostname')))))
    return undefined;
  return { field: first.field, lack: `serves the host "${first.name}"`, advice: offer(open, 'hostname') };
}

function offer(listeners: readonly Json[], key: string): string {
  return `it has ${someOf([...new Set(listeners.map((one) => JSON.stringify(valueAt(one, key))))])}`;
}

function mayOverlap(host: string, served: string | undefined): boolean {
  if (!served || host === served || !isKnown(host + served)) return true;
  const covers = (wide: string, narrow: string): boolean => wide.startsWith('*.') && narrow.endsWith(wide.slice(1));
  return covers(served, host) || covers(host, served);
}
