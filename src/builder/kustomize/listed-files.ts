import { posix } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomize-config.js';
import { oncePer } from '../../syntax/memoize.js';
import { decodeText } from '../../syntax/text.js';
import type { Artifact } from '../artifact.js';

/** The YAML files that some kustomization.yaml of the artifact names, be it one that only another cluster builds. */
export const listedFilesOf = oncePer((artifact: Artifact): ReadonlySet<string> => {
  const listed = new Set<string>();
  for (const [path, file] of artifact.files) {
    if (!KUSTOMIZATION_FILES.includes(posix.basename(path))) continue;
    // A path to another folder; what a file says of its own folder is for the rules to judge.
    const words = decodeText(file.read()).split(/[\s"',=[\]{}]+/);
    for (const word of words.filter((one) => /\.ya?ml$/.test(one))) {
      const named = posix.join(posix.dirname(path), word);
      if (posix.dirname(named) !== posix.dirname(path)) listed.add(named);
    }
    // A folder stands for its kustomization.yaml.
    for (const folder of words.map((word) => posix.join(posix.dirname(path), word))) {
      if (posix.dirname(folder) === posix.dirname(path)) continue;
      const configs = KUSTOMIZATION_FILES.map((name) => posix.join(folder, name));
      for (const named of configs.filter((one) => one !== path && artifact.files.has(one))) listed.add(named);
    }
  }
  return listed;
});
