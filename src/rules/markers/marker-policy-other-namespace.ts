import type { Tree } from '../../model/file.js';
import type { FileRule } from '../../model/rule.js';
import { parsePolicyReference } from '../../syntax/markers.js';
import { oncePer } from '../../syntax/memoize.js';
import { markersOf, referenceOf } from './marker-comments.js';

export const markerPolicyOtherNamespace: FileRule = {
  id: 'marker-policy-other-namespace',
  summary: 'An image marker whose policy is in a namespace that has no ImageUpdateAutomation',
  severity: 'warn',
  needs: 'file',
  looksAt: 'kustomizations',
  *check(file, tree) {
    for (const marker of markersOf(file)) {
      const policy = parsePolicyReference(referenceOf(marker) ?? '');
      const automated = automatedNamespaces(tree);
      if ('error' in policy || !automated || automated.has(policy.namespace)) continue;
      const [only, ...others] = automated;
      const home = others.length === 0 ? `"${only}"` : "an automation's namespace";
      const { manifest, field, offset } = marker;
      const message = `no ImageUpdateAutomation is in "${policy.namespace}" to see this policy; name one in ${home}`;
      yield { manifest, field, offset, message };
    }
  },
};

/** Undefined when the files show no automation, or one whose namespace is not yet known. */
const automatedNamespaces = oncePer((tree: Tree): ReadonlySet<string> | undefined => {
  const namespaces = tree.related.all('ImageUpdateAutomation').map((automation) => tree.namespaceOf(automation));
  const known = namespaces.length > 0 && namespaces.every((namespace) => /^[a-z0-9-]+$/.test(namespace));
  return known ? new Set(namespaces) : undefined;
});
