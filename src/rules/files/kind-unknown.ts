import { kindOf, REVIEWED, splitApiVersion } from '../../flux/kinds.js';
import { asObject } from '../../flux/views/common.js';
import type { FileRule } from '../../model/rule.js';
import { nearest } from '../../syntax/nearest.js';

const RESOURCES = Object.values(REVIEWED);
const KIND_NAMES = RESOURCES.map(({ kind }) => kind);

export const kindUnknown: FileRule = {
  id: 'kind-unknown',
  summary: 'A Flux kind that is mistyped or under the wrong API group',
  severity: 'deny',
  needs: 'file',
  *check({ manifests }) {
    for (const manifest of manifests) {
      const { apiVersion = '', kind = '' } = asObject(manifest.value);
      const { group } = splitApiVersion(apiVersion);
      if (!group.endsWith('.fluxcd.io') || group.includes('${') || kindOf(manifest.value)) continue;
      const meant = nearest(kind.normalize('NFKC'), KIND_NAMES);
      const home = RESOURCES.find((resource) => resource.kind === meant)?.group;
      if (!home) continue;
      yield meant === kind
        ? { manifest, field: ['apiVersion'], message: `this API group has no ${kind}; write ${home}` }
        : { manifest, field: ['kind'], message: `Flux has no such kind; write "${meant}"` };
    }
  },
};
