import type { BuildFault } from '../../model/build.js';
import { placeOfValue } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import { type Json, stringAt, valueAt } from '../../syntax/json.js';
import { chartNamesOf } from '../references/outside-flux.js';

const MESSAGE = 'SSH needs an identity and known_hosts, so Flux cannot fetch this; add pullSecret, or use https://';

export const syncSecretMissing: BuildRule = {
  id: 'sync-secret-missing',
  summary: 'A FluxInstance syncs over SSH without a pullSecret',
  severity: 'warn',
  needs: 'build',
  *check({ objects, releases }): Iterable<BuildFault> {
    for (const object of objects) {
      if (object.value.kind !== 'FluxInstance' || !lacksSecret(object.value.spec)) continue;
      yield { object, field: ['spec', 'sync', 'url'], message: MESSAGE };
    }
    for (const release of releases) {
      const { definition, values } = release;
      if (!chartNamesOf(definition.value).includes('flux-instance') || values.unknown.length > 0) continue;
      if (lacksSecret(values.composed.instance))
        yield { ...placeOfValue(release, ['instance', 'sync', 'url']), message: MESSAGE };
    }
  },
};

function lacksSecret(spec: Json | undefined): boolean {
  const isPatchedIn = JSON.stringify(valueAt(spec, 'kustomize') ?? {}).includes('secretRef');
  const isSsh = stringAt(spec, 'sync', 'url')?.startsWith('ssh://') ?? false;
  return isSsh && !stringAt(spec, 'sync', 'pullSecret') && !isPatchedIn;
}
