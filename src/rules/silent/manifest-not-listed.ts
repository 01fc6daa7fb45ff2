import { basename, dirname } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomize-config.js';
import { nameOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import type { Build, RepositoryFile } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { decodeText } from '../../syntax/text.js';
import { brokenLinksOf } from '../references/broken-links.js';
import { inventoryOf } from '../references/inventory.js';
import { keyOfFile, type UnlistedFile, unlistedFilesOf } from '../references/unlisted-files.js';

export const manifestNotListed: BuildRule = {
  id: 'manifest-not-listed',
  summary: 'A manifest that the kustomization.yaml of its neighbours neither lists nor names in a comment',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    // A Kustomization that fails may be the one to read the file, or may have its name mistyped.
    if (build.kustomizations.some(({ state }) => state === 'failed')) return;
    const reportedElsewhere = new Set(brokenLinksOf(build).map(({ clue }) => clue?.unlisted));
    for (const unlisted of unlistedFilesOf(build)) {
      const { file, config, objects } = unlisted;
      if (file.fetchedFrom || reportedElsewhere.has(unlisted) || isNamedInConfig(unlisted)) continue;
      // Such a file is a patch or a variant, which another cluster's overlay may use.
      const isVariant = objects.every(
        (one) => inventoryOf(build).named(asObject(one).kind ?? '', nameOf(one)).length > 0,
      );
      if (isVariant) continue;
      const remedy = 'add it to resources or patches, or name it in a comment there if that is meant';
      yield { file, field: ['kind'], message: `${config.path} does not list this file, so Flux ignores it; ${remedy}` };
    }
    for (const { file, config } of unlistedFoldersOf(build)) {
      if (wordsOf(config).includes(basename(dirname(file.path)))) continue;
      const remedy = 'add it to resources, or name it in a comment there if that is meant';
      yield {
        file,
        field: ['resources'],
        message: `${config.path} does not list this folder, so Flux ignores it; ${remedy}`,
      };
    }
  },
};

/** Each by its kustomization.yaml. An overlay or a component is there for others to choose. */
function unlistedFoldersOf({ kustomizations }: Build): Pick<UnlistedFile, 'file' | 'config'>[] {
  const read = new Set(kustomizations.flatMap(({ files }) => files.map(keyOfFile)));
  const folders = kustomizations.flatMap((one) => one.folders);
  const all = folders.flatMap(({ config, unread }) => unread.map((file) => ({ file, config })));
  return [...new Map(all.map((one) => [one.file, one])).values()].filter(({ file }) => {
    if (file.fetchedFrom || !KUSTOMIZATION_FILES.includes(basename(file.path)) || read.has(keyOfFile(file)))
      return false;
    return !wordsOf(file).some((word) => word === '..' || word === 'Component');
  });
}

function wordsOf(file: RepositoryFile): string[] {
  return decodeText(file.read()).split(/[^\w.-]+/);
}

function isNamedInConfig({ file, config }: UnlistedFile): boolean {
  const words = wordsOf(config);
  const name = basename(file.path);
  return words.includes(name) || words.includes(`${name}.`);
}
