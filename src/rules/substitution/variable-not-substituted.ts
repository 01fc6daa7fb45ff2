import { kindOf } from '../../flux/kinds.js';
import { nameOf } from '../../flux/metadata.js';
import { optsOutOfSubstitution } from '../../flux/post-build.js';
import type { Build, BuiltKustomization, BuiltObject } from '../../model/build.js';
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
  summary: "An object uses another Kustomization's variable, and its own Kustomization has none",
  severity: 'warn',
  needs: 'build',
  looksAt: 'kustomizations',
  *check(build) {
    if (mayInjectVariables(build)) return;
    const substituters = substitutersIn(build);
    for (const kustomization of build.kustomizations) {
      const parent = kustomization.definition;
      const inParent = new Set(parent?.substitution?.variables.map(({ name }) => name));
      if (!parent || inParent.size + substituters.size === 0) continue;
      // In a longer text, a name that only a sibling has is more likely a script's.
      const isMeant = (name: string, text: string): boolean =>
        inParent.has(name) || (substituters.has(name) && !text.includes('\n'));
      const use = firstUse(kustomization, isMeant);
      if (!use) continue;
      const owner = inParent.has(use.name) ? nameOf(parent.applier.value) : substituters.get(use.name);
      const cause = `\${${use.name}} stays as written: Kustomization ${nameOf(kustomization.value)} has no variables`;
      const remedy = `does not inherit those of ${owner}; give it spec.postBuild too`;
      yield { object: use.object, field: use.field, excerpt: `\${${use.name}`, message: `${cause}, and ${remedy}` };
    }
  },
};

/** For each variable that is substituted somewhere, the name of a Kustomization that does so. */
function substitutersIn({ objects }: Build): Map<string, string> {
  const substituters = new Map<string, string>();
  for (const { substitution, applier } of objects) {
    for (const { name, state } of substitution?.uses ?? []) {
      if (state === 'defined') substituters.set(name, nameOf(applier.value));
    }
  }
  return substituters;
}

function firstUse({ objects }: BuiltKustomization, isMeant: (name: string, text: string) => boolean): Use | undefined {
  for (const object of objects) {
    // A Kustomization's patches are substituted later, with the objects that they land in.
    if (
      object.substitution ||
      object.inTemplate ||
      optsOutOfSubstitution(object.value) ||
      kindOf(object.value) === 'Kustomization'
    )
      continue;
    for (const { field, text } of stringsHolding('${', object.value)) {
      for (const [, name = ''] of text.matchAll(PLAIN_USE)) if (isMeant(name, text)) return { object, field, name };
    }
  }
  return undefined;
}
