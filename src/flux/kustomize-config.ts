import { basename } from 'node:path';
import { isObject, type Json } from '../syntax/json.js';
import { asObject } from './views/common.js';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Whether a file's document is kustomize's own Kustomization or Component, which need not name its kind. */
export function isKustomizeConfig(path: string, value: Json): boolean {
  const { apiVersion } = asObject(value);
  if (apiVersion !== undefined) return apiVersion.startsWith('kustomize.config.k8s.io/');
  return isObject(value) && KUSTOMIZATION_FILES.includes(basename(path));
}
