import { shape, text } from '../view.js';
import { identityFields, statusFields } from './common.js';

export const imagePolicy = shape({
  ...identityFields,
  spec: shape({
    imageRepositoryRef: shape({ name: text }),
    policy: shape({ semver: shape({ range: text }), alphabetical: shape({}), numerical: shape({}) }),
    filterTags: shape({ pattern: text, extract: text }),
  }),
  // Older API versions have only `latestImage`.
  status: shape({ ...statusFields, latestRef: shape({ name: text, tag: text, digest: text }), latestImage: text }),
});

export const asImagePolicy = imagePolicy.view;
