import { isDeepStrictEqual } from 'node:util';
import type { BuiltKustomization } from '../../model/build.js';
import type { Reason } from '../../model/change.js';
import { describeObject } from '../../model/object-id.js';
import { askedVersionOf, type BuiltRelease } from '../../model/release.js';
import type { ReleasePair } from './cause.js';

// What can be said of a release when one side of it is not built.

/** Empty for a release that is rendered, or need not be. */
export function whyUnrendered(release: BuiltRelease, side: 'before' | 'after'): Reason[] {
  if (release.state === 'rendered' || release.state === 'untouched') return [];
  const verb = release.state === 'failed' ? 'does not render' : 'cannot be rendered';
  const why = release.faults[0]?.message ?? release.unchecked[0]?.reason;
  return [{ text: `it ${verb} ${side} the change: ${why}` }];
}

/** For a release that one side lacks, because this Kustomization or release above it is not built. */
export function whyMissing(unbuilt: BuiltKustomization | BuiltRelease, side: 'before' | 'after'): Reason {
  const label = describeObject('value' in unbuilt ? unbuilt.value : unbuilt.definition.value);
  const verb = unbuilt.state === 'failed' ? 'does not build' : 'cannot be built';
  const why = 'problem' in unbuilt && unbuilt.problem ? `: ${unbuilt.problem.message}` : '';
  return { text: `${label} ${verb} ${side} the change${why}` };
}

/** Whether the author changed the release, or an object that leads to its chart. */
export function isEdited({ before, after }: ReleasePair): boolean {
  const inputsOf = ({ definition, state, references }: BuiltRelease): unknown => [
    state,
    definition.value.spec,
    references.map(({ spec }) => spec),
  ];
  return !isDeepStrictEqual(inputsOf(before), inputsOf(after));
}

/** Where a chart cannot be fetched, what the author wrote still says something. */
export function writtenVersions({ before, after }: ReleasePair): Reason[] {
  const from = askedVersionOf(before);
  const to = askedVersionOf(after);
  return from === to || (before.chart && after.chart) ? [] : [{ text: `chart ${from} to ${to}` }];
}
