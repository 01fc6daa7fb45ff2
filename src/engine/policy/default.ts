import type { Policy } from '../../model/policy.js';
import { builtInRules } from '../rules.js';

export const defaultPolicy: Policy = {
  rules: builtInRules,
  levelOf: (rule) => rule.severity,
  exemptions: [],
  readsUser: false,
  audit: false,
  stamps: { postRenderers: true, includes: true, pinValues: true, images: true },
  pinSecrets: false,
  imagePolicyNamespaces: ['flux-system'],
};
