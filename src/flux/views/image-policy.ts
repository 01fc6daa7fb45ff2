import { shape, text } from '../view.js';
import { identityFields, statusFields } from './common.js';

export const imagePolicy = shape({
  ...identityFields,
  // Older API versions have only `latestImage`.
  status: shape({ ...statusFields, latestRef: shape({ name: text, tag: text, digest: text }), latestImage: text }),
});

export const asImagePolicy = imagePolicy.view;
