import { crdUpdateOf, upgradeMethodOf } from '../../flux/apply-method.js';
import { nameOf } from '../../flux/metadata.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { allObjectsOf, type BuildFault } from '../../model/build.js';
import type { ClusterChange } from '../../model/change.js';
import type { BuiltRelease } from '../../model/release.js';
import type { ChangeRule } from '../../model/rule.js';
import { append, someOf } from '../../syntax/lists.js';

export const changeMissed: ChangeRule = {
  id: 'change-missed',
  summary: 'An edit that Flux will not notice, such as one to a chart that keeps its version',
  severity: 'warn',
  needs: 'change',
  *check(change) {
    for (const { after, reasons } of change.releases) {
      for (const { text, at, isMissed } of after ? reasons : []) {
        if (isMissed) yield { object: after?.definition, field: ['spec'], at, message: `Flux will miss this: ${text}` };
      }
    }
    yield* missedDefinitions(change);
  },
};

/** The files of `crds/` that an upgrade leaves as they are, or may, unless something else applies them. */
function* missedDefinitions({ after: build, releases, objects }: ClusterChange): Iterable<BuildFault> {
  const upgraded = new Set(releases.filter(({ action }) => action === 'upgrade').map(({ after }) => after));
  const appliedElsewhere = new Set(
    allObjectsOf(build)
      .filter(({ value, rendering }) => value.kind === 'CustomResourceDefinition' && rendering?.role !== 'definition')
      .map(({ value }) => nameOf(value)),
  );
  const namesByRelease = new Map<BuiltRelease, string[]>();
  for (const { after, fields } of objects) {
    if (after?.rendering?.role !== 'definition' || !upgraded.has(after.rendering.release)) continue;
    const name = nameOf(after.value);
    const changesSpec = fields.some(({ field }) => field[0] === 'spec');
    if (changesSpec && !appliedElsewhere.has(name)) append(namesByRelease, after.rendering.release, name);
  }
  for (const [{ definition }, names] of namesByRelease) {
    const policy = asRelease(definition.value).spec.upgrade.crds;
    const update = crdUpdateOf(policy, upgradeMethodOf(definition.value, build.fluxVersion));
    if (update === 'always') continue;

    const when = update === 'never' ? '' : ' if the release was installed before Flux 2.8';
    const cause = `the chart changes ${someOf(names)} in crds/, which the upgrade leaves as it is`;
    const message = `Flux will miss this${when}: ${cause}; set upgrade.crds: CreateReplace`;
    yield { object: definition, field: ['spec', 'upgrade', 'crds'], message };
  }
}
