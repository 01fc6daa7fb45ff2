import { flag, listOf, shape, text } from '../view.js';
import { artifact, identityFields, statusFields } from './common.js';

export const gitRepository = shape({
  ...identityFields,
  spec: shape({
    suspend: flag,
    include: listOf(shape({ repository: shape({ name: text }) })),
  }),
  status: shape({ ...statusFields, artifact, includedArtifacts: listOf(artifact) }),
});

export const asRepository = gitRepository.view;
