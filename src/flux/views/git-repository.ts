import { flag, listOf, shape, text } from '../view.js';
import { artifact, identityFields, statusFields } from './common.js';

export const gitRepository = shape({
  ...identityFields,
  spec: shape({
    suspend: flag,
    url: text,
    interval: text,
    provider: text,
    secretRef: shape({ name: text }),
    ref: shape({ commit: text, name: text, tag: text, semver: text, branch: text }),
    include: listOf(shape({ repository: shape({ name: text }), fromPath: text, toPath: text })),
  }),
  status: shape({ ...statusFields, artifact, includedArtifacts: listOf(artifact) }),
});

export const asRepository = gitRepository.view;
