import { flag, listOf, shape, text } from '../view.js';
import { dependsOn, ignoreRules, identityFields, reference, statusFields } from './common.js';

export const kustomization = shape({
  ...identityFields,
  spec: shape({
    suspend: flag,
    sourceRef: reference,
    dependsOn,
    healthCheckExprs: listOf(shape({ current: text, inProgress: text, failed: text })),
    ignore: ignoreRules,
    targetNamespace: text,
    namePrefix: text,
    nameSuffix: text,
  }),
  status: shape({ ...statusFields, lastAppliedRevision: text, lastAttemptedRevision: text }),
});

export const asKustomization = kustomization.view;
