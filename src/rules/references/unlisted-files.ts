import { asObject } from '../../flux/views/common.js';
import type { Build, RepositoryFile } from '../../model/build.js';
import { objectsIn } from '../../syntax/go-yaml/to-json.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { decodeText } from '../../syntax/text.js';

/** A file of objects beside a kustomization.yaml, which no Kustomization of the cluster reads. */
export interface UnlistedFile {
  readonly file: RepositoryFile;
  readonly config: RepositoryFile;
  readonly objects: readonly JsonObject[];
}

export function keyOfFile({ fetchedFrom = '', path }: RepositoryFile): string {
  return `${fetchedFrom}:${path}`;
}

export const unlistedFilesOf = oncePer(({ kustomizations }: Build): UnlistedFile[] => {
  const seen = new Set(kustomizations.flatMap(({ files }) => files.map(keyOfFile)));
  const unlisted: UnlistedFile[] = [];
  for (const { config, unread } of kustomizations.flatMap(({ folders }) => folders)) {
    for (const file of unread) {
      if (seen.has(keyOfFile(file))) continue;
      seen.add(keyOfFile(file));
      const objects = objectsIn(decodeText(file.read())) ?? [];
      if (objects.length > 0 && objects.every(isManifest)) unlisted.push({ file, config, objects });
    }
  }
  return unlisted;
});

function isManifest(object: JsonObject): boolean {
  const { apiVersion, kind, metadata } = asObject(object);
  return (
    Boolean(apiVersion && kind && metadata.name) && apiVersion !== 'builtin' && !apiVersion?.includes('config.k8s.io')
  );
}
