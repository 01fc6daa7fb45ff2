import { fieldOf } from '../../flux/view.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import type { ObjectRule } from '../../model/rule.js';
import type { Subject } from '../../model/subject.js';
import { faultForGo } from '../../syntax/cel/syntax.js';
import type { FieldPath } from '../../syntax/json.js';
import { limited } from '../limits.js';
import { settled } from '../unfinished.js';

const OF_HEALTH = ['current', 'inProgress', 'failed'] as const;

export const expressionSyntax: ObjectRule = {
  id: 'expression-syntax',
  summary: 'A CEL expression in healthCheckExprs or readyExpr does not parse',
  severity: 'deny',
  kinds: ['Kustomization', 'HelmRelease'],
  *check(subject) {
    for (const { field, written } of expressionsOf(subject)) {
      const text = settled(subject, written);
      const fault = text ? faultForGo(text) : undefined;
      if (fault) yield { field, message: `Flux stalls, since this is no CEL: ${fault.message}`, evidence: text };
    }
  },
};

function* expressionsOf(subject: Subject): Iterable<{ field: FieldPath; written: string | undefined }> {
  // A HelmRelease has the same two fields.
  const { spec } = asKustomization(subject.object);
  for (const entry of limited(subject, spec.dependsOn, fieldOf(spec, 'dependsOn')))
    yield { field: fieldOf(entry, 'readyExpr'), written: entry.readyExpr };
  for (const entry of limited(subject, spec.healthCheckExprs, fieldOf(spec, 'healthCheckExprs')))
    for (const key of OF_HEALTH) yield { field: fieldOf(entry, key), written: entry[key] };
}
