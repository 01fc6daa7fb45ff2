import { posix } from 'node:path';
import { kindOf } from '../../flux/kinds.js';
import { nameOf } from '../../flux/metadata.js';
import type { RepositoryFile } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { ChangeRule } from '../../model/rule.js';
import { objectsIn } from '../../syntax/go-yaml/to-json.js';
import { decodeText } from '../../syntax/text.js';

export const changeNotBuilt: ChangeRule = {
  id: 'change-not-built',
  summary: 'An added Flux Kustomization that no kustomization.yaml leads to',
  severity: 'warn',
  needs: 'change',
  *check({ after, files }) {
    if (!files || after.kustomizations.some(({ state }) => state === 'failed')) return;
    const read = new Set(after.kustomizations.flatMap((kustomization) => kustomization.files));
    const folders = after.kustomizations.flatMap((kustomization) => kustomization.folders);
    const applied = new Set(after.kustomizations.map(({ value }) => formatId(idOf(value))));
    for (const file of files.added.filter((one) => !read.has(one) && mayHoldKustomization(one))) {
      const objects = objectsIn(textOf(file)) ?? [];
      const added = objects.find((one) => kindOf(one) === 'Kustomization' && !applied.has(formatId(idOf(one))));
      const above = folders.filter(({ config }) => !config.fetchedFrom && isBelow(file, config));
      const [nearest] = above.toSorted((one, other) => other.config.path.length - one.config.path.length);
      // manifest-not-listed has those that are beside it.
      if (!added || !nearest || nearest.unread.includes(file)) continue;
      const entry = posix.relative(posix.dirname(nearest.config.path), file.path);
      if (isNamedIn(nearest.config, entry) || files.written.some((other) => leadsTo(other, file))) continue;
      const cause = `nothing here leads to ${entry}, so Flux never creates the new Kustomization ${nameOf(added)}`;
      const message = `${cause}; add it to resources, or name it in a comment if that is meant`;
      yield { file: nearest.config, field: ['resources'], message };
    }
  },
};

const isYaml = ({ path }: RepositoryFile): boolean => /\.ya?ml$/.test(path);
const textOf = (file: RepositoryFile): string => decodeText(file.read());

export function mayHoldKustomization(file: RepositoryFile): boolean {
  return isYaml(file) && textOf(file).includes('kustomize.toolkit.fluxcd.io/v');
}

export function isBelow(file: RepositoryFile, config: RepositoryFile): boolean {
  return !posix.relative(posix.dirname(config.path), file.path).startsWith('../');
}

function pathsIn(file: RepositoryFile): string[] {
  return textOf(file).match(/[\w./-]+/g) ?? [];
}

function isNamedIn(config: RepositoryFile, entry: string): boolean {
  return pathsIn(config).some((path) => isWithin(entry, posix.normalize(path)));
}

function isWithin(path: string, place: string): boolean {
  return `${path}/`.startsWith(`${place.replace(/\/$/, '')}/`);
}

/** Another cluster's overlay may list the file or its folder. As the file is new, the change edits that overlay too. */
function leadsTo(other: RepositoryFile, file: RepositoryFile): boolean {
  if (!isYaml(other) || isBelow(file, other)) return false;
  const places = pathsIn(other).flatMap((path) => [posix.join(posix.dirname(other.path), path), posix.normalize(path)]);
  return places.some((place) => place === file.path || place.replace(/\/$/, '') === posix.dirname(file.path));
}
