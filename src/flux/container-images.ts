import { childrenOf } from '../syntax/json-tree.js';
import { type Json, stringAt } from '../syntax/json.js';

/** The images of an object of any kind, where kustomize looks for them: in lists of containers, at any depth. */
export function imagesIn(value: Json | undefined): string[] {
  return childrenOf(value).flatMap(([key, child]) => {
    if (key === 'openAPIV3Schema') return [];
    if (key !== 'containers' && key !== 'initContainers') return imagesIn(child);
    return childrenOf(child).flatMap(([, container]) => stringAt(container, 'image') ?? []);
  });
}

/** Without its tag and digest. */
export function repositoryOfImage(image: string): string {
  return image.replace(/@.*/, '').replace(/:[^:/]*$/, '');
}
