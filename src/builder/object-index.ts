import { splitApiVersion } from '../flux/kinds.js';
import { asObject } from '../flux/views/common.js';
import { formatId, idOf, type ObjectId } from '../model/object-id.js';
import type { JsonObject } from '../syntax/json.js';

export function apiGroupOf(value: unknown): string {
  return splitApiVersion(asObject(value).apiVersion ?? '').group;
}

/** The objects that a build depends on: Flux's own, ConfigMaps and Secrets. The first under a name stands. */
export class ObjectIndex {
  private readonly byKey = new Map<string, JsonObject>();
  private readonly generators: JsonObject[] = [];

  add(value: JsonObject): void {
    const group = apiGroupOf(value);
    const key = idOf(value);
    if (group !== '' && !group.endsWith('.fluxcd.io')) return;
    if (!this.byKey.has(formatId(key))) this.byKey.set(formatId(key), value);
    if (key.kind === 'ArtifactGenerator') this.generators.push(value);
  }

  get(key: ObjectId): JsonObject | undefined {
    return this.byKey.get(formatId(key));
  }

  artifactGenerators(): readonly JsonObject[] {
    return this.generators;
  }
}
