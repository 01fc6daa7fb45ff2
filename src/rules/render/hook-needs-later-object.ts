import { annotationOf, nameOf, namespaceOf } from '../../flux/metadata.js';
import { allObjectsOf, type BuiltObject } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import type { JsonObject } from '../../syntax/json.js';
import { type Link, linksOf } from '../references/links.js';

export const hookNeedsLaterObject: BuildRule = {
  id: 'hook-needs-later-object',
  summary: "A pre-install hook's pod needs an object that the release makes only after its hooks",
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    for (const { objects } of build.releases) {
      for (const hook of objects.filter(runsBeforeInstall)) {
        const isLate = (need: Link): boolean => {
          const isIt = (value: JsonObject): boolean =>
            value.kind === need.kind && nameOf(value) === need.name && namespaceOf(value) === namespaceOf(hook.value);
          const makers = allObjectsOf(build).filter(({ value }) => isIt(value));
          const comesAfter = (maker: BuiltObject): boolean =>
            maker.rendering?.role === 'resource' && objects.includes(maker);
          return makers.length > 0 && makers.every(comesAfter) && !build.outside.some(isIt);
        };
        const late = needsOf(hook).find(isLate);
        if (!late) continue;
        const cause = `this pre-install hook needs ${late.kind} ${late.name}, which the release makes only after it`;
        const message = `${cause}, so a first install times out; make that a hook too, with a lower weight`;
        yield { object: hook, field: late.field, message };
      }
    }
  },
};

function runsBeforeInstall({ value }: BuiltObject): boolean {
  return annotationOf(value, 'helm.sh/hook')?.includes('pre-install') ?? false;
}

/** The objects without which its pod does not start. */
function needsOf(hook: BuiltObject): Link[] {
  if (hook.value.kind !== 'Job' && hook.value.kind !== 'Pod') return [];
  return linksOf(hook).filter(({ purpose, optional, isWeak }) => purpose === 'object' && !optional && !isWeak);
}
