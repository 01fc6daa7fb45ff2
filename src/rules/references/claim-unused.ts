import { kindOf } from '../../flux/kinds.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { isApplied, typeOf } from '../../model/applied.js';
import type { Build, BuiltObject } from '../../model/build.js';
import { describeObject, idOf } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import type { Json } from '../../syntax/json.js';
import { stringsHolding } from '../../syntax/strings.js';
import { belongsInGit, brokenLinksOf, judgedObjectsOf } from './broken-links.js';
import { podTemplateOf } from './fields.js';
import { mayEqual, mayShareNamespace } from './inventory.js';
import { isUncertain } from './made-by-chart.js';
import { isKnown } from './missing-parts.js';
import { mayBeInFailed, mayBeMadeByUnchecked } from './unbuilt-makers.js';

export const CLAIM = 'PersistentVolumeClaim';

// A StatefulSet or an operator takes such a claim by its name.
const OF_A_SET = /-\d+$/;
// A backup of it is no use of it.
const MOUNTS_NONE =
  /^(?:HelmRelease|Kustomization|PersistentVolume(?:Claim)?|Replication(?:Source|Destination))$|Definition$/;
const ABOUT_VOLUMES = /claim|pvc|volume|persist|storage/i;

export const claimUnused: BuildRule = {
  id: 'claim-unused',
  summary: 'A claim that nothing mounts, beside a workload of its name',
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    for (const claim of judgedObjectsOf(build)) {
      const name = nameOf(claim.value);
      if (claim.value.kind !== CLAIM || claim.rendering || !isApplied(claim) || OF_A_SET.test(name)) continue;
      const user = userMeantFor(claim);
      if (!user || !isKnown(name + namespaceOf(claim.value)) || mayBeMounted(claim, build)) continue;
      // A mistyped name is one mistake.
      const mistyped = brokenLinksOf(build).filter((link) => link.kind === CLAIM && belongsInGit(link, build));
      if (mistyped.some(({ owner }) => owner.applier === claim.applier)) continue;
      const message = `no pod mounts this claim, so it holds no data of ${describeObject(user.value)}; mount it, or remove it`;
      yield { object: claim, field: ['metadata', 'name'], message, evidence: name };
    }
  },
};

function userMeantFor({ value: claim, applier }: BuiltObject): BuiltObject | undefined {
  return applier.objects.find(({ value }) => {
    const runsPods = kindOf(value) === 'HelmRelease' || podTemplateOf(value) !== undefined;
    return runsPods && `${nameOf(claim)}-`.startsWith(`${nameOf(value)}-`);
  });
}

function mayBeMounted(claim: BuiltObject, build: Build): boolean {
  const id = idOf(claim.value);
  if (mayBeInFailed(id.namespace, build) || mayBeMadeByUnchecked({ ...id, kind: 'Pod' }, claim, build)) return true;
  const namesIt = (spec: Json | undefined, key: RegExp): boolean =>
    [...stringsHolding('', spec)].some(({ text, field, isKey }) => {
      const mayBeIt = mayEqual(text, id.name) || text.includes('{{') || text.includes('${');
      return !isKey && mayBeIt && key.test(field.join('.'));
    });

  const releases = build.releases.filter(({ definition }) => mayShareNamespace(releaseTargetOf(definition.value), id));
  const isOfChart = releases.some(
    (release) => isUncertain(release) && (release.values.isOpen || namesIt(release.values.composed, ABOUT_VOLUMES)),
  );
  const others = [...judgedObjectsOf(build).map(({ value }) => value), ...build.outside].filter((value) => {
    return !MOUNTS_NONE.test(typeOf(value).kind) && mayShareNamespace({ namespace: namespaceOf(value) }, id);
  });
  return isOfChart || others.some((value) => namesIt(value.spec, podTemplateOf(value) ? /claimName$/ : ABOUT_VOLUMES));
}
