import { isSuspended } from '../../flux/metadata.js';
import type { BuildProblem } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';

/** A rule for one cause of a failed build. The builder finds the cause, since it has kustomize to ask. */
export function problemRule(rule: Pick<BuildRule, 'summary' | 'severity'> & { id: BuildProblem['cause'] }): BuildRule {
  return {
    ...rule,
    needs: 'build',
    explainsGap: true,
    // A malformed patch in a Flux Kustomization has a rule that says more.
    isFallback: true,
    *check({ kustomizations }) {
      for (const { problem, definition, value } of kustomizations) {
        if (problem?.cause !== rule.id) continue;
        // For a fault in a file, the Kustomization is what the report names and the policy's levels go by.
        yield { ...problem, object: problem.object ?? definition, doubtful: isSuspended(value) };
      }
    },
  };
}
