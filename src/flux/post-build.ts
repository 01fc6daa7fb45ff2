import { annotationOf, labelOf } from './metadata.js';
import { flag, listOf, map, shape, text } from './view.js';

export const SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';

const withPostBuild = shape({
  spec: shape({
    postBuild: shape({
      substitute: map,
      substituteFrom: listOf(shape({ kind: text, name: text, optional: flag })),
      substituteStrategy: text,
    }),
  }),
});

export type PostBuild = ReturnType<typeof withPostBuild.view>['spec']['postBuild'];

export function postBuildOf(kustomization: unknown): PostBuild {
  return withPostBuild.view(kustomization).spec.postBuild;
}

export function optsOutOfSubstitution(object: unknown): boolean {
  return labelOf(object, SUBSTITUTE) === 'disabled' || annotationOf(object, SUBSTITUTE) === 'disabled';
}
