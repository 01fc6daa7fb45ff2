import { kindOf } from '../../flux/kinds.js';
import { nameOf } from '../../flux/metadata.js';
import { optsOutOfSubstitution } from '../../flux/post-build.js';
import type { BuiltKustomization, BuiltObject } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import type { FieldPath } from '../../syntax/json.js';
import { stringsHolding } from '../../syntax/strings.js';
import { mayInjectVariables } from '../references/outside-flux.js';

interface Use {
  readonly object: BuiltObject;
  readonly field: FieldPath;
  readonly name: string;
}

const PLAIN_USE = /(?<!\$)\$\{(\w+)(?=\}|:[-=])/g;

export const variableNotSubstituted: BuildRule = {
  id: 'variable-not-substituted',
  summary: "An object uses a parent Kustomization's variable, and its own Kustomization has none",
  severity: 'warn',
  needs: 'build',
  *check(build) {
    if (mayInjectVariables(build)) return;
    for (const kustomization of build.kustomizations) {
      const parent = kustomization.definition;
      const inParent = new Set(parent?.substitution?.variables.map(({ name }) => name));
      if (!parent || inParent.size === 0) continue;
      const use = firstUse(kustomization, inParent);
      if (!use) continue;
      const cause = `\${${use.name}} stays as written: Kustomization ${nameOf(kustomization.value)} has no variables`;
      const remedy = `does not inherit those of ${nameOf(parent.applier.value)}; give it spec.postBuild too`;
      yield { object: use.object, field: use.field, excerpt: `\${${use.name}`, message: `${cause}, and ${remedy}` };
    }
  },
};

function firstUse({ objects }: BuiltKustomization, names: ReadonlySet<string>): Use | undefined {
  for (const object of objects) {
    // A Kustomization's patches are substituted later, with the objects that they land in.
    if (object.substitution || optsOutOfSubstitution(object.value) || kindOf(object.value) === 'Kustomization')
      continue;
    for (const { field, text } of stringsHolding('${', object.value)) {
      for (const [, name = ''] of text.matchAll(PLAIN_USE)) if (names.has(name)) return { object, field, name };
    }
  }
  return undefined;
}
