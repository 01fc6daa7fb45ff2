import { keysWithoutString } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import type { BuildFault } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { servedIn, type Submitted } from './submitted.js';
import { faultOf, validatedIn } from './validation.js';

export const valueNotString: BuildRule = {
  id: 'value-not-string',
  summary: 'A number or boolean where a string must be, as in a ConfigMap, an env value or a label',
  severity: 'deny',
  needs: 'build',
  isFallback: true,
  *check(build) {
    for (const validated of validatedIn(build)) {
      for (const violation of validated.violations) {
        if (violation.cause === 'not-string')
          yield faultOf(violation, `${violation.message}; quote it`, validated, build);
      }
    }
    for (const submitted of servedIn(build)) yield* inMetadata(submitted);
  },
};

function* inMetadata({ object, mayBeSkipped }: Submitted): Iterable<BuildFault> {
  for (const name of ['labels', 'annotations'] as const) {
    const dropped = object.dropped?.[name];
    const effect = dropped ? `Flux silently drops all of this object's own ${name}` : 'the API server refuses it';
    for (const key of keysWithoutString(dropped ?? asObject(object.value).metadata[name])) {
      const message = `not a string, so ${effect}; quote it`;
      yield { object, field: ['metadata', name, key], message, doubtful: dropped !== undefined || mayBeSkipped };
    }
  }
}
