import { annotationOf, labelOf } from '../../flux/metadata.js';
import { hasSetting, isApplied } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import { describeObject } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import { type Json, numberAt, stringAt, valueAt } from '../../syntax/json.js';
import { judgedLinksOf } from './broken-links.js';
import { inventoryOf } from './inventory.js';

const REPLICAS = ['spec', 'replicas'];
const DRIFT = 'helm.toolkit.fluxcd.io/driftDetection';

export const replicasAutoscaled: BuildRule = {
  id: 'replicas-autoscaled',
  summary: 'Flux resets the replicas of a workload that an autoscaler scales',
  severity: 'warn',
  needs: 'build',
  *check(build) {
    const inventory = inventoryOf(build);
    for (const link of judgedLinksOf(build).filter(({ field }) => field[1] === 'scaleTargetRef')) {
      const scaler = link.owner.value;
      const targets = inventory.targetsOf(link).flatMap((target) => inventory.makerOf(target) ?? []);
      for (const object of targets.filter(hasReplicasReset)) {
        const replicas = numberAt(object.value, ...REPLICAS);
        const bounds = [numberAt(scaler, 'spec', 'minReplicas') ?? 1, numberAt(scaler, 'spec', 'maxReplicas')];
        if (bounds.every((bound) => bound === replicas)) continue;
        const remedy = object.rendering ? 'add /spec/replicas to driftDetection.ignore' : 'remove replicas';
        const message = `${describeObject(scaler)} scales this, and Flux sets it back at each reconciliation; ${remedy}`;
        yield { object, field: REPLICAS, message };
      }
    }
  },
};

/** Zero switches an autoscaler off. Helm alone sets the field only in an upgrade. */
export function hasReplicasReset(object: BuiltObject): boolean {
  const { value, rendering, applier } = object;
  if (!numberAt(value, ...REPLICAS)) return false;
  if (!rendering) {
    const isLeft = !isApplied(object) || hasSetting(object, 'ssa', 'ifnotpresent');
    return !isLeft && !ignoresReplicas(valueAt(applier.value, 'spec', 'ignore'));
  }
  const detection = valueAt(rendering.release.definition.value, 'spec', 'driftDetection');
  const isExempt = [annotationOf(value, DRIFT), labelOf(value, DRIFT)].includes('disabled');
  return stringAt(detection, 'mode') === 'enabled' && !isExempt && !ignoresReplicas(valueAt(detection, 'ignore'));
}

function ignoresReplicas(rules: Json | undefined): boolean {
  return /[[,]"(?:\/spec(?:\/replicas)?)?"[\],]/.test(JSON.stringify(rules ?? []));
}
