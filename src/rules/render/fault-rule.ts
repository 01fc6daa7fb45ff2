import { isSuspended } from '../../flux/metadata.js';
import type { ReleaseFault } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';

type Described = Pick<BuildRule, 'summary' | 'severity' | 'supersedes' | 'explainsGap'> & { id: ReleaseFault['cause'] };

/** A rule for one cause of a failed render. The builder finds the cause, since it has Helm and kustomize to ask. */
export function faultRule(rule: Described): BuildRule {
  return {
    explainsGap: true,
    ...rule,
    needs: 'build',
    // A malformed patch or version range has a rule that says more.
    isFallback: true,
    *check({ releases }) {
      for (const { definition, faults } of releases) {
        for (const fault of faults) {
          if (fault.cause !== rule.id) continue;
          // For a fault in a chart's file, the release is what the report names and the policy's levels go by.
          const doubtful = fault.doubtful || isSuspended(definition.value);
          yield { ...fault, object: fault.object ?? definition, doubtful };
        }
      }
    },
  };
}
