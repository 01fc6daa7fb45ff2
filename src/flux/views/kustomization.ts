import { flag, shape, text } from '../view.js';
import { identityFields, reference, statusFields } from './common.js';

export const kustomization = shape({
  ...identityFields,
  spec: shape({ suspend: flag, sourceRef: reference }),
  status: shape({ ...statusFields, lastAppliedRevision: text, lastAttemptedRevision: text }),
});

export const asKustomization = kustomization.view;
