import { splitApiVersion } from '../../flux/kinds.js';
import { type Mapping, textOf } from '../../syntax/go-yaml/nodes.js';
import { nodeAt } from '../../syntax/patch/merge-documents.js';
import type { Patch } from '../../syntax/patch/read-patch.js';

export interface Identity {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
}

/** The object that a strategic merge patch without a target applies to. */
export function identityOf(object: Mapping): Identity {
  const metadata = nodeAt(object, 'metadata');
  return {
    ...splitApiVersion(textOf(nodeAt(object, 'apiVersion'))),
    kind: textOf(nodeAt(object, 'kind')),
    name: textOf(nodeAt(metadata, 'name')),
    namespace: textOf(nodeAt(metadata, 'namespace')),
  };
}

export function deletesObjects({ objects }: Patch): boolean {
  return objects.some((object) => textOf(nodeAt(object, '$patch')) === 'delete');
}
