import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { listOf, map, shape } from '../../flux/view.js';
import { type ApiClient, hasCode } from '../../kube/api-client.js';
import { asMetadata } from '../../kube/informer.js';
import { KindNotServed, type ResourceKind, RESOURCES, type Resources } from '../../kube/resources.js';
import { nearest } from '../../syntax/nearest.js';
import { type ObjectName, STAMPED_KINDS, type StampedKind } from '../judge/chain.js';

// What to tell a user who names something that is not there.

const SHORT_NAMES: Record<StampedKind, string> = {
  HelmRelease: 'hr',
  HelmChart: 'hc',
  GitRepository: 'gitrepo',
  Kustomization: 'ks',
};
const MAX_SUGGESTIONS = 5;
const METADATA_LIST = asMetadata('PartialObjectMetadataList');

const asList = shape({ items: listOf(map) }).view;

/** Reads `[KIND/]NAME`, with the kind in any of kubectl's spellings. */
export function parseTarget(target: string): { kind: StampedKind; name: string } {
  const [first = '', name, ...rest] = target.split('/');
  if (name === undefined && first) return { kind: 'HelmRelease', name: first };
  if (!first || !name || rest.length > 0)
    throw new Error(`"${target}" is not NAME or KIND/NAME; a namespace goes in -n`);

  const spellings = new Map<string, StampedKind>();
  for (const kind of STAMPED_KINDS) {
    for (const spelling of [kind.toLowerCase(), RESOURCES[kind].plural, SHORT_NAMES[kind]])
      spellings.set(spelling, kind);
  }
  // kubectl's `-o name` adds the group.
  const typed = first.toLowerCase().replace(/\..*/, '');
  const kind = spellings.get(typed);
  if (kind) return { kind, name };
  const meant = spellings.get(nearest(typed, [...spellings.keys()]) ?? '');
  const known = `the kinds are ${STAMPED_KINDS.join(', ')}, and a namespace goes in -n`;
  throw new Error(`cannot explain the kind "${first}"; ${meant ? `did you mean ${meant}/${name}?` : known}`);
}

/** Undefined for a user who may not list them. */
export async function namespaceNames(client: ApiClient): Promise<string[] | undefined> {
  const list = await client.find('/api/v1/namespaces', { accept: METADATA_LIST }).catch(unlessOutOfSight);
  return list && asList(list).items.map(nameOf);
}

/** Throws for a namespace that is known not to exist. */
export async function requireNamespace(client: ApiClient, namespace: string): Promise<void> {
  const names = await namespaceNames(client);
  if (!names || names.includes(namespace)) return;
  const meant = nearest(namespace, names);
  throw new Error(`there is no namespace "${namespace}"${meant ? `; did you mean "${meant}"?` : ''}`);
}

/** The names of a kind's objects, as far as the user may list them. An empty namespace stands for all. */
export async function namesOf(resources: Resources, kind: ResourceKind, namespace: string): Promise<ObjectName[]> {
  const names: ObjectName[] = [];
  try {
    for await (const { items } of resources.pages(kind, namespace, METADATA_LIST)) {
      for (const item of items) names.push({ kind, namespace: namespaceOf(item), name: nameOf(item) });
    }
  } catch (error) {
    unlessOutOfSight(error);
  }
  return names;
}

export async function notFound(resources: Resources, wanted: ObjectName & { kind: StampedKind }): Promise<Error> {
  const { kind, namespace, name } = wanted;
  // Throws when the cluster lacks the kind.
  await resources.path([kind, namespace, name]);
  const everywhere = await namesOf(resources, kind, '');
  const sameKind = everywhere.length > 0 ? everywhere : await namesOf(resources, kind, namespace);
  const otherKinds = STAMPED_KINDS.filter((other) => other !== kind);
  const others = await Promise.all(otherKinds.map((other) => namesOf(resources, other, namespace)));

  const here = sameKind.filter((one) => one.namespace === namespace);
  const namesakes = [...sameKind, ...others.flat()].filter((one) => one.name === name);
  const near = [...similar(name, here), ...namesakes];
  if (near.length === 0) await requireNamespace(resources.client, namespace);
  const suggested = (near.length > 0 ? near : similar(name, sameKind)).slice(0, MAX_SUGGESTIONS);

  const lines = suggested.map(
    (one) => `\n  fluxgate explain -n ${one.namespace} ${one.kind.toLowerCase()}/${one.name}`,
  );
  const advice = lines.length > 0 ? `did you mean:${lines.join('')}` : '`fluxgate status` lists the releases';
  return new Error(`there is no ${kind} "${name}" in namespace ${namespace}; ${advice}`);
}

/** Mistyped, or cut short. */
function similar(typed: string, objects: readonly ObjectName[]): ObjectName[] {
  const closest = nearest(
    typed,
    objects.map(({ name }) => name),
  );
  const containing = objects.filter(({ name }) => name !== closest && name.includes(typed));
  return [...objects.filter(({ name }) => name === closest), ...containing];
}

function unlessOutOfSight(error: unknown): undefined {
  if (hasCode(error, 403) || error instanceof KindNotServed) return undefined;
  throw error;
}
