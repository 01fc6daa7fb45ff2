import { kindOf } from '../../flux/kinds.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { allObjectsOf, type Build } from '../../model/build.js';
import { describeObject } from '../../model/object-id.js';
import { append } from '../../syntax/lists.js';
import { oncePer } from '../../syntax/memoize.js';
import { nearest, onlyOverlapping } from '../../syntax/nearest.js';
import { stringsHolding } from '../../syntax/strings.js';
import { type Declared, declaredBy } from './declared.js';
import { inventoryOf, mayShareNamespace } from './inventory.js';
import { type Link, linksOf } from './links.js';
import { ANY_NAMESPACE } from './makers.js';
import { type UnlistedFile, unlistedFilesOf } from './unlisted-files.js';
import { isNamedAfter, wordsOf } from './words.js';

/** What the author probably meant by a name that nothing has. */
export interface Clue {
  readonly type: 'unlisted' | 'hash' | 'kind' | 'namespace' | 'name' | 'spare';
  /** What there is instead, and what to write. */
  readonly advice: string;
  readonly unlisted?: UnlistedFile;
}

const SOURCE_KINDS = ['GitRepository', 'OCIRepository', 'HelmRepository', 'Bucket', 'HelmChart', 'ExternalArtifact'];
const CONFUSED_KINDS = [
  SOURCE_KINDS,
  ['ConfigMap', 'Secret'],
  ['HelmRelease', 'Kustomization'],
  ['Deployment', 'StatefulSet', 'DaemonSet'],
  ['Issuer', 'ClusterIssuer'],
  ['Role', 'ClusterRole'],
  ['SecretStore', 'ClusterSecretStore'],
];

/** kustomize writes a generator's hash with these characters. */
export const HASH_SUFFIX = /-[245-9bcdfghkmt]{10}$/;

const unlistedByName = oncePer((build: Build) => {
  const index = new Map<string, { unlisted: UnlistedFile; namespace: string }[]>();
  for (const unlisted of unlistedFilesOf(build)) {
    for (const { kind, name, namespace } of unlisted.objects.flatMap(declaredBy)) {
      append(index, `${kind}/${name}`, { unlisted, namespace });
    }
  }
  return index;
});

export function clueFor(link: Link, build: Build): Clue | undefined {
  const { kind, name, namespace } = link;
  const inventory = inventoryOf(build);
  const isHere = (other: { namespace: string }): boolean =>
    namespace === ANY_NAMESPACE || other.namespace === ANY_NAMESPACE || other.namespace === namespace;

  const inFiles = unlistedByName(build).get(`${kind}/${name}`);
  const unlisted = inFiles?.find((one) => one.namespace === '' || isHere(one))?.unlisted;
  if (unlisted) {
    const advice = `it is in ${unlisted.file.path}, which ${unlisted.config.path} does not list; add it to resources`;
    return { type: 'unlisted', advice, unlisted };
  }

  const neighbours = inventory.ofKind(kind).flatMap((other) => (isHere(other) ? other.name : []));
  const hashed = neighbours.find((other) => other.replace(HASH_SUFFIX, '') === name);
  if (hashed) {
    const remedy = 'set disableNameSuffixHash on the generator, or add a nameReference for this field';
    return { type: 'hash', advice: `its generator adds a hash to the name; ${remedy}` };
  }

  // The name of what makes it is easily taken for its own.
  const misnamed = inventory.ofKind(kind).find((other) => isHere(other) && nameOf(other.maker) === name);
  if (misnamed && link.purpose === 'object') {
    return { type: 'name', advice: `${describeObject(misnamed.maker)} makes "${misnamed.name}"` };
  }

  const [stray] = inventory.named(kind, name);
  if (stray) return { type: 'namespace', advice: adviceOnNamespace(link, stray.namespace) };

  const confused = CONFUSED_KINDS.find((kinds) => kinds.includes(kind)) ?? [];
  const otherKind = confused.find((other) =>
    inventory.named(other, name).some((one) => other.startsWith('Cluster') || isHere(one)),
  );
  if (otherKind) return { type: 'kind', advice: adviceOnKind(link, otherKind) };

  const meant = nearest(name, neighbours);
  if (meant && withoutSerials(meant) !== withoutSerials(name))
    return { type: 'name', advice: `did you mean "${meant}"?` };

  const spare = spareBeside(link, build);
  return spare ? { type: 'spare', advice: `did you mean "${spare}", which nothing uses?` } : undefined;
}

/** A StatefulSet's claims outlive it. */
export function mayBeLeftOver({ kind, name }: Pick<Link, 'kind' | 'name'>): boolean {
  return kind === 'PersistentVolumeClaim' && /.-.+-\d$/.test(name);
}

/** The one that the same Kustomization makes under a like name, and that nothing uses. */
function spareBeside({ kind, name, namespace, owner, purpose }: Link, build: Build): string | undefined {
  if (purpose !== 'object' || !/^(?:Secret|ConfigMap|PersistentVolumeClaim)$/.test(kind)) return undefined;
  if (mayBeLeftOver({ kind, name })) return undefined;
  const inventory = inventoryOf(build);
  const isAkin = (other: string): boolean =>
    (wordsOf(other)[0] === wordsOf(name)[0] || isNamedAfter(other, name)) &&
    withoutSerials(other) !== withoutSerials(name);
  const [only, second] = inventory.ofKind(kind).filter((other) => {
    const maker = inventory.makerOf(other);
    if (maker?.applier !== owner.applier || maker.rendering || maker === owner) return false;
    return mayShareNamespace(other, { namespace }) && isAkin(other.name) && !isMentioned(other, build);
  });
  return second ? undefined : only?.name;
}

function isMentioned({ name, namespace, maker }: Declared, build: Build): boolean {
  const objects = allObjectsOf(build).filter(({ value }) => value !== maker);
  if (objects.flatMap(linksOf).some((link) => link.name === name && mayShareNamespace(link, { namespace })))
    return true;
  const near = objects.filter(({ value }) => mayShareNamespace({ namespace: namespaceOf(value) }, { namespace }));
  const texts = [...near.map(({ value }) => value.spec), ...build.releases.map(({ values }) => values.composed)];
  return texts.some((json) => [...stringsHolding(name, json)].some(({ text }) => text === name));
}

/** Too weak a sign to be a clue, but worth a clause in a finding that is made anyway. Empty where there is none. */
export function hintFor({ kind, name, namespace, purpose }: Link, build: Build): string {
  const inventory = inventoryOf(build);
  const otherKind = kind === 'Kustomization' ? 'HelmRelease' : 'Kustomization';
  if (purpose === 'dependency' && inventory.named(otherKind, name).length > 0) {
    return `a ${otherKind} has that name, but a ${kind} can depend only on a ${kind}; `;
  }
  const neighbours = inventory
    .ofKind(kind)
    .flatMap((other) => (namespace === ANY_NAMESPACE || other.namespace === namespace ? other.name : []));
  const akin =
    purpose === 'object' ? [...new Set(neighbours)].filter((other) => other.split('-')[0] === name.split('-')[0]) : [];
  const similar = onlyOverlapping(name, neighbours) ?? (akin.length === 1 ? akin[0] : undefined);
  return similar ? `there is "${similar}"; ` : '';
}

/** `db-1` and `db-2`, or `team-a` and `team-b`, are siblings rather than a slip. */
function withoutSerials(name: string): string {
  return name.replace(/\d+|\b[a-z]{1,2}\b/g, '#');
}

function adviceOnNamespace({ isLocal, namespace, purpose, excerpt, name }: Link, actual: string): string {
  if (excerpt) return `it is in "${actual}"; write ${name}.${actual}.svc`;
  if (!isLocal) return `it is in "${actual}"; write namespace: ${actual}`;
  const reader = purpose === 'object' ? 'it is looked for' : 'Flux looks';
  return `it is in "${actual}", and ${reader} only beside this object; create it in "${namespace}"`;
}

function adviceOnKind({ purpose, kind, owner }: Link, actual: string): string {
  const cause = `that name belongs to a ${actual}`.replace(/ a (?=[OEI])/, ' an ');
  if (purpose === 'dependency') return `${cause}, and a ${kind} can depend only on a ${kind}`;
  if (kindOf(owner.value) === 'GitRepository') return `${cause}, and only a GitRepository can be included`;
  return purpose === 'object' ? `${cause}; name it as that kind` : `${cause}; correct the kind`;
}
