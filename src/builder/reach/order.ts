import { isDeepStrictEqual } from 'node:util';
import type { BuiltObject } from '../../model/build.js';
import { isHere } from '../../rules/definitions/custom-resources.js';
import { isPart, keyOf, sourceOf, Waiting } from '../../rules/definitions/waiting.js';
import { chartNamesOf, chartsBringing } from '../../rules/references/outside-flux.js';
import { listAt, stringAt, valueAt } from '../../syntax/json.js';
import { once } from '../../syntax/memoize.js';
import type { Part } from '../cluster/expander.js';
import type { Difference } from './differences.js';
import { type Candidate, type Question, whoMakes } from './question.js';

const ORDERING = ['dependsOn', 'wait', 'healthChecks'];

/** Who waits for whom, as far as it is built. A change may close a circle in which a part, or a CRD, waits for its own user. */
export class Order {
  private readonly waiting: () => Waiting;

  constructor(private readonly parts: readonly Part[]) {
    this.waiting = once(() => new Waiting(parts.flatMap(objectsOf).filter(isHere)));
  }

  /** The keys of the parts that something may wait for anew. `oldKeys` are those of the base's parts. */
  awaitedAnew(differences: readonly Difference[], oldKeys: ReadonlySet<string>): Set<string> {
    const reordered = differences.filter(isReordered).map(({ object }) => keyOf(object.value));
    // A new part is in a circle only if another waits for it.
    const counts = (key: string): boolean => oldKeys.has(key) || this.awaitedByAny().has(key);
    return new Set(reordered.filter(counts).flatMap((key) => [...this.waiting().toBeReady(key)]));
  }

  /** What the parts with these keys apply. */
  objectsOf(keys: ReadonlySet<string>): BuiltObject[] {
    return this.parts.filter(({ key }) => keys.has(key)).flatMap(objectsOf);
  }

  /** For all that the bringers of these API groups wait for. No chart is rendered for it. */
  whatBringersAwait(groups: readonly string[]): Question[] {
    const bringers = this.parts.filter((part) => groups.some((group) => brings(part, group)));
    const keys = new Set(bringers.flatMap(({ key }) => [...this.waiting().toStart(key)]));
    return this.whoAre(keys).map((question) => ({ ...question, key: `holder of ${question.key}`, release: undefined }));
  }

  /** The parts themselves, or whatever may define one that is not known yet. */
  whoAre(keys: ReadonlySet<string>): Question[] {
    const known = new Set(this.parts.map(({ key }) => key));
    return [...keys].map((key) => {
      const [kind = '', namespace = '', name = ''] = key.split('/');
      const isIt = ({ definition }: Candidate): boolean => keyOf(definition) === key;
      return known.has(key)
        ? { key: `is ${key}`, kustomization: isIt, release: isIt }
        : whoMakes({ kind, namespace, name });
    });
  }

  private readonly awaitedByAny = once(() => {
    const dependents = this.parts.filter(({ definition }) => listAt(definition.value, 'spec', 'dependsOn').length > 0);
    return this.waiting().toStart(...dependents.map(({ key }) => key));
  });
}

function objectsOf({ expansion }: Part): readonly BuiltObject[] {
  return expansion?.objects ?? [];
}

/** A part that moves to another Kustomization comes there without a past. */
function isReordered({ before, after }: Difference): boolean {
  if (!after || !isPart(after.value)) return false;
  const orderOf = ({ value }: BuiltObject): unknown => [
    sourceOf(value),
    ...ORDERING.map((field) => valueAt(value, 'spec', field)),
  ];
  return !before || !isDeepStrictEqual(orderOf(before), orderOf(after));
}

function brings(part: Part, group: string): boolean {
  const defines = ({ value }: BuiltObject): boolean =>
    value.kind === 'CustomResourceDefinition' && stringAt(value, 'spec', 'group') === group;
  const isNamedForIt = chartNamesOf(part.definition.value).some((name) => chartsBringing(group).includes(name));
  return isNamedForIt || objectsOf(part).some(defines);
}
