import { isDeepStrictEqual } from 'node:util';
import { splitApiVersion } from '../../flux/kinds.js';
import { annotationOf, labelOf, nameOf, namespaceOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import { typeOf } from '../../model/applied.js';
import { type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { describeObject, idOf } from '../../model/object-id.js';
import type { BuildRule } from '../../model/rule.js';
import { type JsonObject, valueAt } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';

const PREFIX = 'kustomize.toolkit.fluxcd.io/';

export const objectAppliedTwice: BuildRule = {
  id: 'object-applied-twice',
  summary: 'Two Kustomizations apply the same object',
  severity: 'warn',
  needs: 'build',
  looksAt: 'kustomizations',
  *check({ objects }) {
    const copies = new Map<string, BuiltObject[]>();
    for (const object of objects) if (isReapplied(object)) append(copies, identityOf(object), object);

    // Two paths that overlap share many objects, for one cause.
    const reported = new Set<string>();
    for (const [identity, [first, ...rest]] of copies) {
      // Within one Kustomization, it is `substitution-fails`, or one object in two versions.
      const others = rest.filter(
        ({ applier, value }) => applier !== first?.applier || value.apiVersion !== first.value.apiVersion,
      );
      if (!first || others.length === 0 || holdsPlaceholder(identity)) continue;
      const differing = others.find((other) => differs(first.value, other.value));
      const object = differing ?? ([first, ...others].some(isPruned) ? others[0] : undefined);
      if (!object) continue;
      const effect = differing
        ? 'with other content, so they overwrite each other at every reconciliation'
        : 'and removing it from one can delete it under the other';
      if (object.applier === first.applier) {
        const message = `${idOf(first.applier.value).kind} ${labelFor(first)} also has this object as ${typeOf(first.value).apiVersion}, so the two overwrite each other; remove one`;
        yield { object, field: ['apiVersion'], message };
        continue;
      }
      const cause = `${bothOf(first, object)} both apply this object`;
      if (reported.has(cause + effect)) continue;
      reported.add(cause + effect);
      yield { object, field: ['metadata', 'name'], message: `${cause}, ${effect}; leave it to one of them` };
    }
  },
};

function identityOf({ value, applier }: BuiltObject): string {
  const { apiVersion = '', kind } = asObject(value);
  const kubeConfig = valueAt(applier.value, 'spec', 'kubeConfig');
  const cluster = kubeConfig ? [namespaceOf(applier.value), kubeConfig] : [];
  return JSON.stringify([cluster, splitApiVersion(apiVersion).group, kind, namespaceOf(value), nameOf(value)]);
}

function bothOf(one: BuiltObject, other: BuiltObject): string {
  if (!one.inTemplate && !other.inTemplate) return `Kustomizations ${labelFor(one)} and ${labelFor(other)}`;
  return `${describeObject(one.applier.value)} and ${describeObject(other.applier.value)}`;
}

function labelFor({ applier }: BuiltObject): string {
  return `${namespaceOf(applier.value)}/${nameOf(applier.value)}`;
}

/** Flux takes each of its switches from a label or an annotation, in any case. */
function switchOf(object: JsonObject, name: string): string | undefined {
  return (annotationOf(object, PREFIX + name) ?? labelOf(object, PREFIX + name))?.toLowerCase();
}

function isReapplied({ value }: BuiltObject): boolean {
  const policy = switchOf(value, 'ssa');
  return policy !== 'ifnotpresent' && policy !== 'ignore' && switchOf(value, 'reconcile') !== 'disabled';
}

function isPruned({ value, applier }: BuiltObject): boolean {
  return valueAt(applier.value, 'spec', 'prune') === true && switchOf(value, 'prune') !== 'disabled';
}

function differs(one: JsonObject, other: JsonObject): boolean {
  return !holdsPlaceholder([one, other]) && !isDeepStrictEqual(withoutOwner(one), withoutOwner(other));
}

function withoutOwner(object: JsonObject): JsonObject {
  const { labels, annotations = {} } = asObject(object).metadata;
  const kept = { ...labels, [`${PREFIX}name`]: '', [`${PREFIX}namespace`]: '' };
  return { ...object, metadata: { labels: kept, annotations } };
}
