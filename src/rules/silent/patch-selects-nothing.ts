import { kindOf } from '../../flux/kinds.js';
import { nameOf } from '../../flux/metadata.js';
import { shape, text } from '../../flux/view.js';
import { type BuiltKustomization, type BuiltPatch, holdsPlaceholder } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { formatField } from '../../syntax/json.js';
import { groupBy } from '../../syntax/lists.js';
import { once } from '../../syntax/memoize.js';
import { nearest, onlyOverlapping } from '../../syntax/nearest.js';
import { builtInKind } from '../patches/built-in-kinds.js';
import { keyOfFile } from '../references/unlisted-files.js';

const asTarget = shape({ kind: text, name: text, namespace: text, labelSelector: text, annotationSelector: text }).view;

export const patchSelectsNothing: BuildRule = {
  id: 'patch-selects-nothing',
  summary: "A patch's target selects no object in any build that uses it",
  severity: 'warn',
  needs: 'build',
  looksAt: 'kustomizations',
  isFallback: true,
  *check({ kustomizations }) {
    const patches = kustomizations.flatMap((kustomization) => kustomization.patches);
    const copiesOf = once(() => groupBy(patches, keyOfPatch));
    const reported = new Set<string>();
    // A Kustomization that was not built may hold what a shared patch is for.
    const unbuilt = kustomizations.filter(({ state }) => state !== 'built');
    const unbuiltFiles = new Set(unbuilt.flatMap(({ files }) => files.map(keyOfFile)));
    const unbuiltParents = new Set(unbuilt.map(({ definition }) => definition?.applier));

    for (const kustomization of kustomizations.filter(({ state }) => state === 'built')) {
      for (const patch of kustomization.patches) {
        const { entry, target } = patch;
        if (holdsPlaceholder(target) || isStandingDefault(patch) || !patch.selectsNothing()) continue;
        const key = keyOfPatch(patch);
        if (reported.has(key) || awaitsBootstrap(kustomization)) continue;
        if (
          copiesOf()
            .get(key)
            ?.some((copy) => !copy.selectsNothing())
        )
          continue;
        if (entry.file && unbuiltFiles.has(keyOfFile(entry.file))) continue;
        if (isInherited(patch) && unbuiltParents.has(entry.object?.applier)) continue;
        reported.add(key);
        const message = `the target selects no object, so the patch does nothing; ${adviceOn(patch, kustomization)}`;
        yield { ...entry, field: [...entry.field, 'target'], message };
      }
    }
  },
};

/** The way to customize Flux is to commit patches beside an empty file, which `flux bootstrap` fills. */
function awaitsBootstrap({ files, objects }: BuiltKustomization): boolean {
  const components = files.find(({ path }) => path.endsWith('gotk-components.yaml'));
  return components !== undefined && !objects.some(({ file }) => file?.path === components.path);
}

/** The same for all builds that share one written patch. */
function keyOfPatch(patch: BuiltPatch): string {
  const { file, object, field } = patch.entry;
  if (isInherited(patch)) return JSON.stringify([patch.target, patch.text]);
  if (object) return `${object.file ? keyOfFile(object.file) : ''} ${nameOf(object.value)} ${formatField(field)}`;
  return `${file ? keyOfFile(file) : ''} ${formatField(field)}`;
}

/** Whether another patch may have put it into its Kustomization. */
function isInherited({ entry }: BuiltPatch): boolean {
  return entry.object?.patches.some((patch) => /\bpatches\b/.test(patch.text)) ?? false;
}

/** A patch for every release or Kustomization is also for those to come. */
function isStandingDefault({ target }: BuiltPatch): boolean {
  const { kind = '', name, labelSelector = '', annotationSelector = '' } = asTarget(target);
  const optsOut = (selector: string): boolean => selector === '' || /^!|!=|\bnotin\b/.test(selector);
  return /^(?:HelmRelease|Kustomization)$/.test(kind) && !name && optsOut(labelSelector) && optsOut(annotationSelector);
}

function adviceOn({ target }: BuiltPatch, { objects }: BuiltKustomization): string {
  const { kind, name, namespace } = asTarget(target);
  const names = objects.filter(({ value }) => !kind || value.kind === kind).map(({ value }) => nameOf(value));
  if (name && names.includes(name)) {
    const suspects = namespace ? 'its namespace and its other fields' : 'its other fields';
    return `"${name}" is built, so check ${suspects}, which are matched before this build renames or moves anything`;
  }
  const meant = name && (nearest(name, names) ?? (kind && onlyOverlapping(name, names)));
  if (meant) return `did you mean "${meant}"?`;
  const release = objects.find(({ value }) => kindOf(value) === 'HelmRelease');
  if (release && kind && builtInKind(kind)) {
    return "kustomize does not see what a chart renders, so for that move it to the HelmRelease's spec.postRenderers";
  }
  return 'correct the target, or remove the patch';
}
