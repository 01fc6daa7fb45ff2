import type { BuildRule } from '../../model/rule.js';
import { apiVersionNotServed } from './api-version-not-served.js';
import { crdRuleFailed } from './crd-rule-failed.js';
import { fieldInvalid } from './field-invalid.js';
import { fieldNotInSchema } from './field-not-in-schema.js';
import { metadataInvalid } from './metadata-invalid.js';
import { namespaceNotSpecified } from './namespace-not-specified.js';
import { valueNotString } from './value-not-string.js';

/** What the API server would refuse. */
export const serverRules: readonly BuildRule[] = [
  namespaceNotSpecified,
  apiVersionNotServed,
  fieldInvalid,
  valueNotString,
  fieldNotInSchema,
  crdRuleFailed,
  metadataInvalid,
];
