import { splitApiVersion } from '../flux/kinds.js';
import { asObject } from '../flux/views/common.js';
import type { JsonObject } from '../syntax/json.js';

export interface ObjectKey {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export function keyOfValue(value: unknown): ObjectKey {
  const { kind = '', metadata } = asObject(value);
  return { kind, namespace: metadata.namespace ?? '', name: metadata.name ?? '' };
}

/** `KIND/NAMESPACE/NAME`, as flags take it. */
export function formatKey({ kind, namespace, name }: ObjectKey): string {
  return `${kind}/${namespace}/${name}`;
}

export function apiGroupOf(value: unknown): string {
  return splitApiVersion(asObject(value).apiVersion ?? '').group;
}

/** The objects that a build depends on: Flux's own, ConfigMaps and Secrets. The first under a name stands. */
export class ObjectIndex {
  private readonly byKey = new Map<string, JsonObject>();
  private readonly generators: JsonObject[] = [];

  add(value: JsonObject): void {
    const group = apiGroupOf(value);
    const key = keyOfValue(value);
    if (group !== '' && !group.endsWith('.fluxcd.io')) return;
    if (!this.byKey.has(formatKey(key))) this.byKey.set(formatKey(key), value);
    if (key.kind === 'ArtifactGenerator') this.generators.push(value);
  }

  get(key: ObjectKey): JsonObject | undefined {
    return this.byKey.get(formatKey(key));
  }

  artifactGenerators(): readonly JsonObject[] {
    return this.generators;
  }
}
