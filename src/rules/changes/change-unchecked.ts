import type { Build, BuildFault, BuiltObject, Unchecked } from '../../model/build.js';
import type { ClusterChange } from '../../model/change.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { ChangeRule } from '../../model/rule.js';

/** A Kustomization, ResourceSet or release that is not built. */
interface Unbuilt {
  readonly key: string;
  readonly value: BuiltObject['value'];
  readonly definition: BuiltObject | undefined;
  readonly isFailed: boolean;
  readonly fault: BuildFault | undefined;
}

export const changeUnchecked: ChangeRule = {
  id: 'change-unchecked',
  summary: 'A change to a Kustomization or release that could not be built',
  severity: 'warn',
  needs: 'change',
  *check(change) {
    const { after, touched } = change;
    if (after.offline) return;
    const gaps = [...after.unchecked, ...failingOnBothSides(change)];
    for (const { key, value, definition } of unbuiltIn(after)) {
      const gap = touched?.has(key) === false ? undefined : gaps.find((one) => formatId(one) === key);
      if (!gap || gap.cause === 'excluded') continue;
      const message = `this ${idOf(value).kind} cannot be built, so the change to it is not checked: ${gap.reason}`;
      yield { object: definition, field: ['metadata', 'name'], message, origin: gap.cause };
    }
  },
};

/** Such a failure is no new fault, and yet it hides all that the change does to the part. */
export function failingOnBothSides({ before, after }: ClusterChange): Unchecked[] {
  const old = new Set(unbuiltIn(before).flatMap(({ key, isFailed }) => (isFailed ? key : [])));
  const failing = unbuiltIn(after).filter(({ key, isFailed }) => isFailed && old.has(key));
  return failing.map(({ value, fault }) => {
    const why = fault?.message ?? 'the API server refuses it';
    const where = fault?.file ? ` on ${fault.file.path}` : '';
    return { ...idOf(value), cause: 'broken', reason: `it fails${where}, and failed before the change too: ${why}` };
  });
}

function unbuiltIn({ kustomizations, releases }: Build): Unbuilt[] {
  const parts = [
    ...kustomizations.map(({ state, value, definition, problem }) => ({ state, value, definition, fault: problem })),
    ...releases.map(({ state, definition, faults }) => ({
      state,
      value: definition.value,
      definition,
      fault: faults[0],
    })),
  ];
  return parts
    .filter(({ state }) => state === 'failed' || state === 'unchecked')
    .map(({ state, ...part }) => ({ ...part, key: formatId(idOf(part.value)), isFailed: state === 'failed' }));
}
