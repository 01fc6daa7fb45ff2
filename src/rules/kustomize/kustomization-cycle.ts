import { kindOf } from '../../flux/kinds.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { appliersOf } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { problemRule } from './problem-rule.js';

const samePath = problemRule({
  id: 'kustomization-cycle',
  summary: 'A Kustomization applies one that leads to it, or builds the same path',
  severity: 'warn',
});

const idOf = (value: unknown): string => `${namespaceOf(value)}/${nameOf(value)}`;

export const kustomizationCycle: BuildRule = {
  ...samePath,
  supersedes: ['object-applied-twice'],
  *check(build) {
    yield* samePath.check(build);
    for (const object of build.objects) {
      if (kindOf(object.value) !== 'Kustomization') continue;
      const appliers = appliersOf(object)
        .filter(({ value }) => kindOf(value))
        .map(({ value }) => idOf(value));
      const position = appliers.indexOf(idOf(object.value));
      // Bootstrap's root applies itself, which is no fault.
      if (position < 1) continue;
      const cycle = [...appliers.slice(0, position + 1).reverse(), idOf(object.value)].join(' -> ');
      const message = `the Kustomizations apply each other in a circle (${cycle}); remove this definition`;
      yield { object, field: ['metadata', 'name'], message };
    }
  },
};
