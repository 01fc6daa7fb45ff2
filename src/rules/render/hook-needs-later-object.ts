import { annotationOf, nameOf, namespaceOf } from '../../flux/metadata.js';
import { fieldOf, flag, listOf, shape, text, type ViewOf } from '../../flux/view.js';
import { allObjectsOf, type BuiltObject } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import type { FieldPath, JsonObject } from '../../syntax/json.js';

const reference = shape({ name: text, optional: flag });
const container = shape({
  env: listOf(shape({ valueFrom: shape({ configMapKeyRef: reference, secretKeyRef: reference }) })),
  envFrom: listOf(shape({ configMapRef: reference, secretRef: reference })),
});
const podSpec = shape({
  serviceAccountName: text,
  containers: listOf(container),
  initContainers: listOf(container),
  volumes: listOf(shape({ configMap: reference, secret: shape({ secretName: text, optional: flag }) })),
});
const asPod = shape({ spec: podSpec }).view;
const asJob = shape({ spec: shape({ template: shape({ spec: podSpec }) }) }).view;

/** An object without which a pod does not start. */
interface Need {
  readonly kind: string;
  readonly name: string | undefined;
  readonly field: FieldPath;
}

export const hookNeedsLaterObject: BuildRule = {
  id: 'hook-needs-later-object',
  summary: "A pre-install hook's pod needs an object that the release makes only after its hooks",
  severity: 'warn',
  needs: 'build',
  looksAt: 'cluster',
  *check(build) {
    for (const { objects } of build.releases) {
      for (const hook of objects.filter(runsBeforeInstall)) {
        const isLate = (need: Need): boolean => {
          const isIt = (value: JsonObject): boolean =>
            value.kind === need.kind && nameOf(value) === need.name && namespaceOf(value) === namespaceOf(hook.value);
          const makers = allObjectsOf(build).filter(({ value }) => isIt(value));
          const comesAfter = (maker: BuiltObject): boolean =>
            maker.rendering?.role === 'resource' && objects.includes(maker);
          return makers.length > 0 && makers.every(comesAfter) && !build.outside.some(isIt);
        };
        const late = needsOf(hook.value).find(isLate);
        if (!late) continue;
        const cause = `this pre-install hook needs ${late.kind} ${late.name}, which the release makes only after it`;
        const message = `${cause}, so a first install times out; make that a hook too, with a lower weight`;
        yield { object: hook, field: late.field, message };
      }
    }
  },
};

function runsBeforeInstall({ value }: BuiltObject): boolean {
  return annotationOf(value, 'helm.sh/hook')?.includes('pre-install') ?? false;
}

function needsOf(value: JsonObject): Need[] {
  if (value.kind !== 'Job' && value.kind !== 'Pod') return [];
  const pod = value.kind === 'Job' ? asJob(value).spec.template.spec : asPod(value).spec;
  const containers = [...pod.initContainers, ...pod.containers];
  const variables = containers.flatMap(({ env }) => env.map(({ valueFrom }) => valueFrom));
  const wholes = containers.flatMap(({ envFrom }) => envFrom);
  const byReference = (kind: string, to: ViewOf<typeof reference>): Need[] =>
    to.optional ? [] : [{ kind, name: to.name, field: fieldOf(to, 'name') }];

  const needs = [
    { kind: 'ServiceAccount', name: pod.serviceAccountName, field: fieldOf(pod, 'serviceAccountName') },
    ...variables.flatMap(({ configMapKeyRef }) => byReference('ConfigMap', configMapKeyRef)),
    ...variables.flatMap(({ secretKeyRef }) => byReference('Secret', secretKeyRef)),
    ...wholes.flatMap(({ configMapRef }) => byReference('ConfigMap', configMapRef)),
    ...wholes.flatMap(({ secretRef }) => byReference('Secret', secretRef)),
    ...pod.volumes.flatMap(({ configMap }) => byReference('ConfigMap', configMap)),
    ...pod.volumes.flatMap(({ secret }) =>
      secret.optional ? [] : { kind: 'Secret', name: secret.secretName, field: fieldOf(secret, 'secretName') },
    ),
  ];
  // Every namespace has that ServiceAccount.
  return needs.filter(({ kind, name }) => name && !(kind === 'ServiceAccount' && name === 'default'));
}
