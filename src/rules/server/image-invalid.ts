import { holdsPlaceholder } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { whyNoImage } from '../../syntax/image-reference.js';
import { type FieldPath, listAt, stringAt } from '../../syntax/json.js';
import { servedIn } from './submitted.js';

const IN_TEMPLATE = ['spec', 'template', 'spec'];
const POD_SPECS = new Map<string, FieldPath>([
  ['Pod', ['spec']],
  ['CronJob', ['spec', 'jobTemplate', ...IN_TEMPLATE]],
  ...['DaemonSet', 'Deployment', 'Job', 'ReplicaSet', 'StatefulSet'].map((kind) => [kind, IN_TEMPLATE] as const),
]);

export const imageInvalid: BuildRule = {
  id: 'image-invalid',
  summary: "A container's image is no reference that can be pulled",
  severity: 'warn',
  needs: 'build',
  isFallback: true,
  *check(build) {
    for (const { object, known } of servedIn(build)) {
      const pod = known?.origin === 'kubernetes' ? POD_SPECS.get(known.kind) : undefined;
      if (!pod || object.encrypted) continue;
      const fields = ['initContainers', 'containers'].flatMap((list) =>
        listAt(object.value, ...pod, list).map((_, position) => [...pod, list, position, 'image']),
      );
      for (const field of fields) {
        const image = stringAt(object.value, ...field) ?? '';
        // A blank one is for a trigger to fill in, and a variable has rules of its own.
        if (image.trim() === '' || image.includes('${') || holdsPlaceholder(image)) continue;
        // An undefined variable is the likely cause, and is reported as that.
        if (object.substitution?.uses.some(({ state }) => state === 'undefined')) continue;
        const why = whyNoImage(image);
        if (why) yield { object, field, message: `this image can never be pulled, so the pod does not start: ${why}` };
      }
    }
  },
};
