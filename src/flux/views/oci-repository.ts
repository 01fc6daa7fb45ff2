import { shape, text } from '../view.js';
import { artifact, identityFields, statusFields } from './common.js';

export const ociRepository = shape({
  ...identityFields,
  spec: shape({ url: text, interval: text, ref: shape({ digest: text, semver: text, semverFilter: text, tag: text }) }),
  status: shape({ ...statusFields, artifact }),
});

export const asOciRepository = ociRepository.view;
