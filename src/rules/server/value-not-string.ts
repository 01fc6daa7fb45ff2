import { asObject } from '../../flux/views/common.js';
import type { BuildFault } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import type { Json, JsonObject } from '../../syntax/json.js';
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
  const { labels, annotations } = asObject(object.value).metadata;
  for (const key of keysWithoutString(labels)) {
    const message = "not a string, so Flux silently drops all of this object's own labels; quote it";
    yield { object, field: ['metadata', 'labels', key], message, doubtful: true };
  }
  for (const key of keysWithoutString(annotations)) {
    const message = 'an annotation must be a string; quote it';
    yield { object, field: ['metadata', 'annotations', key], message, doubtful: mayBeSkipped };
  }
}

export function keysWithoutString(map: JsonObject = {}): string[] {
  const isText = (value: Json | undefined): boolean => typeof (value ?? '') === 'string';
  return Object.keys(map).filter((key) => !isText(map[key]));
}
