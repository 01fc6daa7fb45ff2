import { basename } from 'node:path';
import { isObject, type Json, stringAt } from '../syntax/json.js';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Whether a file's document is kustomize's own Kustomization or Component, which need not name its kind. */
export function isKustomizeConfig(path: string, value: Json): boolean {
  const apiVersion = stringAt(value, 'apiVersion');
  if (apiVersion !== undefined) return apiVersion.startsWith('kustomize.config.k8s.io/');
  return isObject(value) && KUSTOMIZATION_FILES.includes(basename(path));
}
