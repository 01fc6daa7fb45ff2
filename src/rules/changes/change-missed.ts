import { nameOf } from '../../flux/metadata.js';
import { allObjectsOf, type BuildFault } from '../../model/build.js';
import type { ClusterChange } from '../../model/change.js';
import { storageKeyOf } from '../../model/object-id.js';
import { chartComesFirst } from '../../model/release.js';
import type { ChangeRule } from '../../model/rule.js';
import { append, someOf } from '../../syntax/lists.js';
import { definitionUpdateOf } from './definition-updates.js';

export const changeMissed: ChangeRule = {
  id: 'change-missed',
  summary: 'An edit that Flux will not notice, such as one to a chart that keeps its version',
  severity: 'warn',
  needs: 'change',
  *check(change) {
    for (const { after, reasons } of change.releases) {
      for (const { text, at, effect } of after ? reasons : []) {
        if (effect === 'missed')
          yield { object: after?.definition, field: ['spec'], at, message: `Flux will miss this: ${text}` };
      }
    }
    yield* missedDefinitions(change);
  },
};

/** The files of `crds/` that an upgrade leaves as they are, or may, unless something else applies them. */
function* missedDefinitions({ after: build, releases, objects }: ClusterChange): Iterable<BuildFault> {
  const appliedElsewhere = new Set(
    allObjectsOf(build)
      .filter(({ value, rendering }) => value.kind === 'CustomResourceDefinition' && rendering?.role !== 'definition')
      .map(({ value }) => nameOf(value)),
  );
  const namesByRelease = new Map<string, string[]>();
  for (const { after, fields } of objects) {
    if (after?.rendering?.role !== 'definition') continue;
    const name = nameOf(after.value);
    const changesSpec = fields.some(({ field }) => field[0] === 'spec');
    const key = storageKeyOf(after.rendering.release.definition.value);
    if (changesSpec && !appliedElsewhere.has(name)) append(namesByRelease, key, name);
  }
  for (const { action, before, after } of releases) {
    const names = namesByRelease.get(storageKeyOf(after?.definition.value));
    if (action !== 'upgrade' || !after || !names) continue;
    const { update, isLate } = definitionUpdateOf(before ?? after, after, build);
    if (update === 'always') continue;

    const when = update === 'never' ? '' : ' if the release was installed before Flux 2.8';
    const leaving = isLate
      ? 'and the upgrade is likely to start before this spec is applied'
      : 'which the upgrade leaves as it is';
    const cause = `the chart changes ${someOf([...new Set(names)])} in crds/, ${leaving}`;
    const remedy =
      before && chartComesFirst(before, after)
        ? 'first merge upgrade.crds: CreateReplace, and then the new chart'
        : 'set upgrade.crds: CreateReplace';
    const message = `Flux will miss this${when}: ${cause}; ${remedy}`;
    yield { object: after.definition, field: ['spec', 'upgrade', 'crds'], message };
  }
}
