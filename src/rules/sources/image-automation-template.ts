import { fieldOf } from '../../flux/view.js';
import { asImageAutomation } from '../../flux/views/image-automation.js';
import type { ObjectRule } from '../../model/rule.js';
import { type Action, DOT, parseTemplate, type Pipeline } from '../../syntax/go-template/parse.js';
import { stringAt } from '../../syntax/json.js';
import { settled } from '../unfinished.js';

const REMOVED = ['.Updated', '.Changed.ImageResult'];
// No commit message nests deeper. It keeps the stack small.
const MAX_DEPTH = 50;

/** Where a part of the template stands. */
interface Scope {
  readonly depth: number;
  /** The dot is still the template's data. */
  readonly hasRootDot: boolean;
  readonly alwaysRuns: boolean;
}

interface Use {
  readonly removed: string;
  readonly alwaysRuns: boolean;
}

export const imageAutomationTemplate: ObjectRule = {
  id: 'image-automation-template',
  summary: "An ImageUpdateAutomation's commit message reads a field that Flux has removed",
  severity: 'deny',
  kinds: ['ImageUpdateAutomation'],
  *check(subject) {
    const { commit } = asImageAutomation(subject.object).spec.git;
    const { actions } = parseTemplate(settled(subject, commit.messageTemplate) ?? '');
    const uses = [...usesIn(actions, { depth: 0, hasRootDot: true, alwaysRuns: true })];
    const use = uses.find(({ alwaysRuns }) => alwaysRuns) ?? uses[0];
    if (!use) return;
    // Only a controller without these fields serves v1.
    const mayBeOlder = stringAt(subject.object, 'apiVersion')?.includes('beta') ?? false;
    yield {
      field: fieldOf(commit, 'messageTemplate'),
      message: `from Flux 2.7 on there is no ${use.removed}, so nothing is committed; use .Changed.Changes or .Changed.FileChanges`,
      evidence: use.removed,
      doubtful: mayBeOlder || !use.alwaysRuns,
    };
  },
};

function* usesIn(actions: readonly Action[], scope: Scope): Iterable<Use> {
  if (scope.depth > MAX_DEPTH) return;
  const branch = { ...scope, depth: scope.depth + 1, alwaysRuns: false };
  for (const { keyword, pipeline, body, otherwise } of actions) {
    yield* usesInPipeline(pipeline, scope);
    yield* usesIn(body, { ...branch, hasRootDot: scope.hasRootDot && keyword === 'if' });
    yield* usesIn(otherwise, branch);
  }
}

function* usesInPipeline({ commands }: Pipeline, scope: Scope): Iterable<Use> {
  if (scope.depth > MAX_DEPTH) return;
  for (const terms of commands) {
    const mayStopEarly = terms.some((term) => term.type === 'word' && ['and', 'or'].includes(term.name));
    const alwaysRuns = scope.alwaysRuns && !mayStopEarly;
    for (const term of terms) {
      if (term.type === 'group') yield* usesInPipeline(term.pipeline, { ...scope, depth: scope.depth + 1, alwaysRuns });
      if (term.type !== 'variable') continue;
      const isOfRoot = term.name === '$' || (term.name === DOT && scope.hasRootDot);
      const removed = REMOVED.find((start) => `.${term.fields.join('.')}.`.startsWith(`${start}.`));
      if (isOfRoot && removed) yield { removed, alwaysRuns };
    }
  }
}
