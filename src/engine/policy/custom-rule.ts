import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { isApplied, typeOf } from '../../model/applied.js';
import { affectedIn, type Build, type BuildFault, type BuiltObject, restsOnPlaceholder } from '../../model/build.js';
import { RENDER_DOUBTS } from '../../model/doubt.js';
import type { Level } from '../../model/finding.js';
import type { ObjectRule } from '../../model/rule.js';
import { Subject } from '../../model/subject.js';
import type { Condition } from './condition.js';
import { compileExpressionRule } from './expression-rule.js';
import { namesType, reviewedKindNamed } from './kind-names.js';
import type { ReportMistake } from './mistake.js';
import { mustFinish } from './must-finish.js';
import { compilePathRule } from './path-rule.js';
import type { CustomRule } from './schema.js';

/** The kinds that admission reviews are judged in every way, and the others in a build alone. */
export function compileCustomRule(
  custom: CustomRule,
  severity: Level,
  report: ReportMistake,
): ObjectRule & Pick<Condition, 'readsUser'> {
  const compile = custom.expression === undefined ? compilePathRule : compileExpressionRule;
  const condition = mustFinish(compile(custom, report));
  const kinds = custom.kinds.flatMap((written) => reviewedKindNamed(written) ?? []);
  const builtKinds = custom.kinds.filter((written) => !reviewedKindNamed(written));

  function* checkBuild(build: Build): Iterable<BuildFault> {
    for (const object of affectedIn(build)) {
      const type = typeOf(object.value);
      if (builtKinds.some((written) => namesType(written, type)) && isApplied(object))
        yield* faultsOf(object, condition);
    }
  }

  return {
    id: custom.id,
    summary: condition.summary,
    severity,
    kinds,
    readsUser: condition.readsUser && kinds.length > 0,
    check: (subject) => condition.check(subject),
    inBuild: builtKinds.length > 0 ? { kinds: builtKinds, check: checkBuild } : undefined,
  };
}

function* faultsOf(object: BuiltObject, condition: Condition): Iterable<BuildFault> {
  const { value } = object;
  const subject = new Subject({ kind: undefined, namespace: namespaceOf(value), name: nameOf(value), object: value });
  for (const fault of condition.check(subject)) {
    const { field, restsOn } = condition.causeOf(fault, subject);
    const isUnknown = restsOn.some((one) => restsOnPlaceholder(value, one));
    yield { ...fault, object, at: { object, field }, doubt: isUnknown ? RENDER_DOUBTS.variable : undefined };
  }
}
