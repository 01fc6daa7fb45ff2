import { nameOf, namespaceOf } from '../flux/metadata.js';
import { ApiClient } from '../kube/api-client.js';
import type { KubeContext } from '../kube/context.js';
import { KindNotServed, Resources } from '../kube/resources.js';
import { slotsOf } from '../stamps/images/image-slots.js';
import { formatField } from '../syntax/json.js';

export interface AutomatedField {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly field: string;
  /** Within a patch string. */
  readonly line?: number;
  /** Null for a key that has not been created yet. */
  readonly value: string | null;
  readonly policy: string;
}

/** An empty namespace stands for all. */
export async function listAutomatedFields(context: KubeContext, namespace: string): Promise<AutomatedField[]> {
  const resources = new Resources(new ApiClient(context));
  const fields: AutomatedField[] = [];
  for (const kind of ['HelmRelease', 'Kustomization'] as const) {
    try {
      for await (const { items } of resources.pages(kind, namespace)) {
        for (const object of items) {
          const identity = { kind, namespace: namespaceOf(object), name: nameOf(object) };
          for (const { field, line, value = null, reference } of slotsOf(kind, object)) {
            fields.push({ ...identity, field: formatField(field), line, value, policy: reference });
          }
        }
      }
    } catch (error) {
      if (error instanceof KindNotServed) continue;
      throw new Error(`cannot list ${kind} objects: ${(error as Error).message}`, { cause: error });
    }
  }
  return fields;
}
