import type { Unchecked } from '../../model/build.js';
import type { GapCause } from '../../syntax/cannot-check.js';
import { groupBy, someOf } from '../../syntax/lists.js';
import { count } from './count.js';

const MAX_NAMED = 3;

// What several with one cause have in common, and its remedy. Those that hide the most come first.
const CAUSES: Record<GapCause, string> = {
  broken: 'Flux cannot build them either; mend them first',
  machine: 'this machine failed a tool, or a tool reached a limit; run again, or raise --tool-timeout',
  tool: 'a program is missing, or of another version than is needed; put helm of the version that Flux has on PATH',
  fetch: 'their charts or sources cannot be fetched; check the addresses and your logins, or pass --source',
  offline: 'their charts, sources or remote bases are not in the cache; run without --offline',
  source: 'their sources are not in the build; pass them with --with or --source',
  checkout: 'this checkout lacks their files as Git stores them; check those out, or add them',
  plugin: 'they have plugins whose files cannot be told; use plugins of the repository, with plain paths',
  unsupported: 'they use what fluxgate does not follow; pass what they build from with --source',
  limit: 'they are past a limit of fluxgate; split or flatten them',
  inputs: 'they take inputs from outside Git; pass those with --with',
  elsewhere: "they are applied to another cluster, whose Flux builds them; check that cluster's entry",
  excluded: '--exclude leaves their paths out',
  variable: 'some of their variables are unknown; pass the ConfigMaps and Secrets with --with',
  values: 'some of their values are unknown; pass the ConfigMaps and Secrets with --with',
  cluster: 'they rest on what only the cluster knows; pass --kubeconfig',
  'chart-schema':
    "their values are not held against the charts' schemas; run without --offline, and pass unknown values with --with",
  encrypted: 'their values are encrypted with SOPS; pass decrypted copies with --with',
  schema: 'their kinds have no schema; pass the definitions with --with, or --kubeconfig',
};

type Listed = Unchecked & { readonly cluster?: string };

/** A line for each cause, with a count and one remedy. With `verbose`, a line for each item. */
export function describeUnchecked(unchecked: readonly Listed[], verbose = false): string[] {
  const byCause = groupBy(unchecked, ({ cause }) => cause);
  const groups = Object.keys(CAUSES).map((cause) => byCause.get(cause as GapCause) ?? []);
  if (!verbose) return groups.flatMap(describeGroup);
  const hasSeveral = new Set(unchecked.map(({ cluster }) => cluster)).size > 1;
  return groups.flat().map((one) => `${subjectOf(one)}${hasSeveral ? `, in ${one.cluster}` : ''}: ${one.reason}`);
}

/** As `2 HelmReleases, 1 API group`. */
export function countUnchecked(unchecked: readonly Listed[]): string {
  const nouns = [...groupBy(unchecked, nounOf)].map(([noun, items]) => {
    const distinct = new Set(items.map((one) => `${one.cluster} ${nameOf(one)}`));
    return count(distinct.size, noun);
  });
  return nouns.join(', ');
}

function describeGroup(items: readonly Listed[]): string[] {
  const [first] = items;
  if (!first) return [];
  if (items.length === 1) return [`${subjectOf(first)}: ${first.reason}`];
  const names = [...new Set(items.map(nameOf))].filter(Boolean);
  const named = names.length > 0 ? ` (${someOf(names, MAX_NAMED)})` : '';
  const isAlike = items.every(({ reason }) => reason === first.reason);
  if (isAlike) return [`${countUnchecked(items)}${named}, each: ${first.reason}`];
  return [`${countUnchecked(items)}${named}: ${CAUSES[first.cause]} (--verbose has each)`];
}

/** A missing schema is listed under its API group. */
function nounOf({ cause, kind }: Listed): string {
  return cause === 'schema' && kind === 'CustomResourceDefinition' ? 'API group' : kind;
}

function nameOf({ namespace, name }: Listed): string {
  return [namespace, name].filter(Boolean).join('/');
}

function subjectOf(item: Listed): string {
  return `${nounOf(item)} ${nameOf(item)}`.trim();
}
