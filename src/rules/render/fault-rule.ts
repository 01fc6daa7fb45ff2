import { isSuspended } from '../../flux/metadata.js';
import { idOf } from '../../model/object-id.js';
import type { BuiltRelease, ReleaseFault } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';

type Described = Pick<BuildRule, 'summary' | 'severity' | 'supersedes' | 'explainsGap'> & { id: ReleaseFault['cause'] };

const OF_THE_CHART: readonly ReleaseFault['cause'][] = ['chart-not-found', 'chart-invalid', 'chart-kube-version'];

/** A rule for one cause of a failed render. The builder finds the cause, since it has Helm and kustomize to ask. */
export function faultRule(rule: Described): BuildRule {
  return {
    explainsGap: true,
    ...rule,
    needs: 'build',
    // A malformed patch or version range has a rule that says more.
    isFallback: true,
    *check({ releases }) {
      for (const release of releases) {
        const { definition, faults } = release;
        for (const fault of faults) {
          if (fault.cause !== rule.id) continue;
          // For a fault in a chart's file, the release is what the report names and the policy's levels go by.
          const doubtful = fault.doubtful || isSuspended(definition.value);
          yield { ...fault, object: fault.object ?? definition, doubtful, origin: originOf(fault, release) };
        }
      }
    },
  };
}

/** A chart's fault that lies in none of the author's files is found in each release that names the chart. */
function originOf({ cause, file, at }: ReleaseFault, { references, chart }: BuiltRelease): string | undefined {
  if (file || at || !OF_THE_CHART.includes(cause)) return undefined;
  return chart?.digest ?? JSON.stringify(references.slice(-1).map(idOf));
}
