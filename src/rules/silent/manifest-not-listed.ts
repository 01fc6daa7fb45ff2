import { basename } from 'node:path';
import { nameOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import type { BuildRule } from '../../model/rule.js';
import { decodeText } from '../../syntax/text.js';
import { brokenLinksOf } from '../references/broken-links.js';
import { inventoryOf } from '../references/inventory.js';
import { type UnlistedFile, unlistedFilesOf } from '../references/unlisted-files.js';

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
  },
};

function isNamedInConfig({ file, config }: UnlistedFile): boolean {
  const words = decodeText(config.read()).split(/[^\w.-]+/);
  const name = basename(file.path);
  return words.includes(name) || words.includes(`${name}.`);
}
