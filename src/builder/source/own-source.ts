import { asOciRepository } from '../../flux/views/oci-repository.js';
import { asRepository } from '../../flux/views/git-repository.js';
import { holdsPlaceholder } from '../../model/build.js';
import type { JsonObject } from '../../syntax/json.js';
import { repositoryOf } from '../remote-url.js';

const HEADS = 'refs/heads/';
const USUAL_BRANCHES = ['main', 'master'].map((name) => HEADS + name);

/** What a source follows. Two with the same get the same content. */
export interface Origin {
  readonly kind: string;
  readonly url: string;
  /** For Git, the full name of a ref, if it is one. */
  readonly ref: string;
}

/** Undefined for other kinds, and while the object or a value of it is not known. */
export function originOf(source: JsonObject | undefined): Origin | undefined {
  const { kind = '', spec } = asRepository(source);
  const { url } = spec;
  if (!source || !url) return undefined;
  const origin = { kind, url, ref: kind === 'GitRepository' ? gitRefOf(source) : ociRefOf(source) };
  return /^(?:Git|OCI)Repository$/.test(kind) && !holdsPlaceholder(origin) ? origin : undefined;
}

/**
 * Whether a source holds the repository under review, as `root` does. Undefined where nothing tells which branch of
 * that repository is under review, and the source's is an unusual one.
 */
export function holdsCheckout(
  { kind, url, ref }: Origin,
  root: Origin | undefined,
  remoteUrls: readonly string[],
): boolean | undefined {
  const isRootsRepository = kind === root?.kind && repositoryOf(url) === repositoryOf(root.url);
  if (isRootsRepository && ref === root.ref) return true;
  const isRemote = kind === 'GitRepository' && remoteUrls.some((remote) => repositoryOf(remote) === repositoryOf(url));
  if (!ref.startsWith(HEADS) || !(isRootsRepository || isRemote)) return false;
  if (root?.kind === kind && root.ref.startsWith(HEADS)) return ref === root.ref;
  return USUAL_BRANCHES.includes(ref) ? true : undefined;
}

// In the order of Flux's Git client.
function gitRefOf(source: JsonObject): string {
  const { commit, name, tag, semver, branch } = asRepository(source).spec.ref;
  if (commit) return commit;
  if (name) return name;
  if (tag) return `refs/tags/${tag}`;
  return semver || HEADS + (branch || 'master');
}

function ociRefOf(source: JsonObject): string {
  const { digest, semver, semverFilter = '', tag } = asOciRepository(source).spec.ref;
  if (digest) return digest;
  return semver ? `${semver} ${semverFilter}` : tag || 'latest';
}
