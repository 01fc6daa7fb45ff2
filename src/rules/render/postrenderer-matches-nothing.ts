import type { BuiltRelease } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import { valueAt } from '../../syntax/json.js';

export const postrendererMatchesNothing: BuildRule = {
  id: 'postrenderer-matches-nothing',
  summary: "A post-renderer's target or image matches nothing that the chart renders",
  severity: 'warn',
  explainsGap: false,
  needs: 'build',
  isFallback: true,
  supersedes: ['patch-target-unmatchable', 'patch-target-namespace-too-early'],
  *check({ releases }) {
    for (const release of releases) {
      for (const fault of release.faults) {
        if (fault.cause !== 'postrenderer-matches-nothing') continue;
        // The entry, without its last step.
        const entry = JSON.stringify(valueAt(release.definition.value, ...fault.field.slice(0, -1)));
        if (!isShared(release) || !releases.some((other) => mayMatchIn(other, entry))) yield fault;
      }
    }
  },
};

/** One kustomize patch may give the same post-renderer to many releases. It is enough that it fits one. */
function isShared({ definition }: BuiltRelease): boolean {
  return definition.patches.some(({ text }) => text.includes('postRenderers'));
}

function mayMatchIn({ definition, faults }: BuiltRelease, entry: string): boolean {
  const hasIt = JSON.stringify(valueAt(definition.value, 'spec', 'postRenderers') ?? []).includes(entry);
  return (
    hasIt && !faults.some(({ field }) => JSON.stringify(valueAt(definition.value, ...field.slice(0, -1))) === entry)
  );
}
