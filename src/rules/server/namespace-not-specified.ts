import { contentOf } from '../../flux/view.js';
import { asObject } from '../../flux/views/common.js';
import type { BuildRule } from '../../model/rule.js';
import { servedIn } from './submitted.js';

export const namespaceNotSpecified: BuildRule = {
  id: 'namespace-not-specified',
  summary: 'A namespaced object that gets no namespace from its file, a kustomization.yaml or targetNamespace',
  severity: 'deny',
  needs: 'build',
  isFallback: true,
  *check(build) {
    for (const { object, type, known, isRemote } of servedIn(build)) {
      if (!known?.namespaced) continue;
      if ((contentOf(asObject(object.value).metadata, 'namespace') ?? '') !== '') continue;
      const isScopeFixed = known.origin === 'kubernetes' || known.group.endsWith('.toolkit.fluxcd.io');
      if (object.inTemplate) {
        // The operator's manual does not say what it does then.
        const message = `this ${type.kind} has no namespace; set metadata.namespace in the ResourceSet`;
        yield { object, field: ['metadata'], message, doubtful: true };
        continue;
      }
      yield {
        object,
        field: ['metadata'],
        message:
          `this ${type.kind} has no namespace, and Flux assumes none; ` +
          "set metadata.namespace, namespace in the kustomization.yaml, or the Kustomization's targetNamespace",
        doubtful: !isScopeFixed && (isRemote || known.doubt !== undefined),
      };
    }
  },
};
