import { postBuildOf } from '../../flux/post-build.js';
import { fieldOf } from '../../flux/view.js';
import type { BuildRule } from '../../model/rule.js';
import { nearest } from '../../syntax/nearest.js';

export const variableUnused: BuildRule = {
  id: 'variable-unused',
  summary: 'An inline variable that nothing reads, while one of a like name takes its default',
  severity: 'warn',
  needs: 'build',
  *check({ kustomizations }) {
    for (const { definition, value, objects } of kustomizations.filter(({ state }) => state === 'built')) {
      const postBuild = postBuildOf(value);
      if (!definition || !postBuild.substitute) continue;
      const uses = objects.flatMap(({ substitution }) => substitution?.uses ?? []);
      const read = new Set(uses.map(({ name }) => name));
      const defaulted = uses
        .filter(({ state, hasDefault }) => state !== 'defined' && hasDefault)
        .map(({ name }) => name);
      // An encrypted text may read any variable.
      const isAllSeen = !objects.some(({ encrypted }) => encrypted);

      for (const name of Object.keys(postBuild.substitute).filter((one) => !read.has(one))) {
        const sameEnd = isAllSeen ? defaulted.find((other) => lastWordOf(other) === lastWordOf(name)) : undefined;
        const meant = nearest(name, defaulted) ?? sameEnd;
        // One patch may give it to many Kustomizations.
        if (!meant || definition.patches.some(({ text }) => text.includes(name))) continue;
        const message = `nothing reads ${name}, while \${${meant}} takes its default; rename it, or remove it`;
        yield { object: definition, field: [...fieldOf(postBuild, 'substitute'), name], message };
      }
    }
  },
};

function lastWordOf(name: string): string | undefined {
  return name
    .split(/_|(?<=[a-z])(?=[A-Z])/)
    .at(-1)
    ?.toLowerCase();
}
