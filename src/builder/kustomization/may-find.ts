import type { BuildProblem } from '../../model/build.js';
import type { ObjectId } from '../../model/object-id.js';
import { declaredBy } from '../../rules/references/declared.js';
import type { Artifact } from '../artifact.js';
import { writtenIn } from '../written-objects.js';

/** A Kustomization that fails may be meant to read any file of its source, but can make only what one of them has. */
export function mayFindIn({ files }: Artifact, { file }: BuildProblem): (id: ObjectId) => boolean {
  return ({ kind, name }) => {
    if (file?.read().includes(name)) return true;
    const written = writtenIn(files, [[name], [kind, '${'], ['namePrefix'], ['nameSuffix']]);
    return [...written].some(({ value }) => {
      if (/"name(?:Prefix|Suffix)"/.test(JSON.stringify(value))) return true;
      return declaredBy(value).some((one) => one.kind === kind && (one.name === name || one.name.includes('${')));
    });
  };
}
