import { typeOf } from '../../model/applied.js';
import { allObjectsOf } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { submittedIn } from './submitted.js';

export const apiVersionNotServed: BuildRule = {
  id: 'api-version-not-served',
  summary: 'A kind or API version that the API server does not have, or no longer has',
  severity: 'deny',
  needs: 'build',
  isFallback: true,
  *check(build) {
    for (const object of allObjectsOf(build)) {
      if (typeOf(object.value).apiVersion !== '') continue;
      const failing = object.rendering ? 'Helm' : 'Flux';
      yield { object, field: ['kind'], message: `without an apiVersion, ${failing} fails on this object` };
    }
    for (const { object, notServed, isRemote, mayBeSkipped } of submittedIn(build)) {
      if (!notServed) continue;
      const { field, message, isCertain, isUniversal } = notServed;
      const isOtherServer = isRemote && !isUniversal;
      yield { object, field: [field], message, doubtful: !isCertain || isOtherServer || mayBeSkipped };
    }
  },
};
