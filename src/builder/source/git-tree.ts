import { flag, listOf, shape, text } from '../../flux/view.js';
import type { ObjectId } from '../../model/object-id.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { decodeText } from '../../syntax/text.js';
import { clampedPath, type FolderGap, isWithin } from '../artifact.js';
import type { Files } from '../files.js';
import { SourceFails, wayOut } from './failure.js';

const asCloning = shape({ spec: shape({ url: text, sparseCheckout: listOf(text), recurseSubmodules: flag }) }).view;

/** Which of a commit's files Flux checks out. */
export interface Cloning {
  readonly sparse: readonly string[];
  /** The submodules that stay empty. */
  readonly passedOver: readonly string[];
}

export interface GitTree {
  readonly files: Files;
  readonly gaps: readonly FolderGap[];
  readonly whyOmitted: (path: string) => string | undefined;
}

/** A source that is not in Git, as under flux-operator, may well fetch its submodules. */
export function cloningOf(source: JsonObject | undefined, files: Files): Cloning {
  const { url, sparseCheckout, recurseSubmodules } = asCloning(source).spec;
  if (source?.kind !== 'GitRepository' || !url) return { sparse: [], passedOver: [] };
  const sparse = sparseCheckout.map((path = '') => path.replace(/^\.\//, ''));
  const { all, listing } = submodulesOf(files);
  // go-git takes submodules from `.gitmodules`, and none in a sparse checkout.
  const fetched = recurseSubmodules && sparse.length === 0 ? all.filter((path) => listing.includes(path)) : [];
  return { sparse, passedOver: all.filter((path) => !fetched.some((outer) => isWithin(path, outer))) };
}

/** What Flux's clone holds, before includes and ignore rules. Throws SourceFails. */
export function treeOf(source: ObjectId, whole: Files, { sparse, passedOver }: Cloning): GitTree {
  // go-git compares the start of the path as text, so `app` takes `apps/` too.
  const isListed = (path: string): boolean => sparse.length === 0 || sparse.some((start) => path.startsWith(start));
  const submoduleAround = (path: string): string | undefined => passedOver.find((one) => path.startsWith(`${one}/`));
  const isTaken = (path: string): boolean => isListed(path) && !submoduleAround(path);
  const files = sparse.length + passedOver.length === 0 ? whole : only(isTaken, whole, passedOver);

  const missing = sparse.findIndex((path) => !holds(files, clampedPath(path)));
  if (missing >= 0) {
    const remedy = holds(whole, clampedPath(sparse[missing]))
      ? 'write it plainly, from the root'
      : 'correct or remove it';
    const message = `the checkout has no ${sparse[missing]}, so Flux makes no artifact; ${remedy}`;
    throw new SourceFails(source, ['spec', 'sparseCheckout', missing], message);
  }

  const absent = submodulesOf(whole).absent.filter((path) => isListed(path) && !passedOver.includes(path));
  return {
    files,
    gaps: absent.map((folder) => ({
      folder,
      cause: 'checkout',
      reason: `${folder} is a Git submodule; check it out, or ${wayOut(source)}`,
    })),
    whyOmitted(path) {
      const submodule = submoduleAround(path);
      const isSparse = sparse.length > 0;
      if (submodule && isSparse) return `${submodule} is a submodule, and Flux fetches none with sparseCheckout`;
      if (submodule)
        return `${submodule} is a submodule; list it in .gitmodules, and set the source's recurseSubmodules`;
      return !isListed(path) && holds(whole, path) ? "add it to the source's sparseCheckout" : undefined;
    },
  };
}

function only(isTaken: (path: string) => boolean, { regular, links, commit }: Files, empty: readonly string[]): Files {
  return {
    regular: new Map([...regular].filter(([path]) => isTaken(path))),
    links: new Set([...links].filter(isTaken)),
    folders: new Set(empty.filter(isTaken)),
    commit,
  };
}

function holds({ regular, links, folders = new Set() }: Files, path: string): boolean {
  return path === '.' || [...regular.keys(), ...links, ...folders].some((one) => isWithin(one, path));
}

const submodulesOf = oncePer((files: Files) => {
  const file = files.regular.get('.gitmodules');
  const listing = file ? decodeText(file.read()) : '';
  const known = [...(files.submodules ?? [])];
  // Outside Git, only that file tells of one that is not checked out.
  const lines = files.commit ? [] : [...listing.matchAll(/^\s*path\s*=\s*(.+?)\s*$/gm)];
  const named = new Set([...known, ...lines.map(([, path]) => clampedPath(path))]);
  const absent = [...named].filter((path) => !holds({ ...files, folders: undefined }, path));
  return { listing, absent, all: [...new Set([...known, ...absent])] };
});
