import { flag, listOf, shape, text, type ViewOf } from '../view.js';
import { artifact, identityFields, statusFields } from './common.js';

export const gitRef = shape({ commit: text, name: text, tag: text, semver: text, branch: text });
export type GitRef = ViewOf<typeof gitRef>;

export const gitRepository = shape({
  ...identityFields,
  spec: shape({
    suspend: flag,
    url: text,
    interval: text,
    provider: text,
    secretRef: shape({ name: text }),
    ref: gitRef,
    include: listOf(shape({ repository: shape({ name: text }), fromPath: text, toPath: text })),
  }),
  status: shape({ ...statusFields, artifact, includedArtifacts: listOf(artifact) }),
});

export const asRepository = gitRepository.view;
