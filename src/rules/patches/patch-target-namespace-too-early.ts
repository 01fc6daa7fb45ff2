import { asKustomization } from '../../flux/views/kustomization.js';
import type { ObjectRule } from '../../model/rule.js';
import type { FieldPath } from '../../syntax/json.js';
import { entriesOf, patchField } from './entries.js';
import { identityOf } from './merge-identity.js';

const TOO_EARLY_FOR_NAMESPACE =
  'patches run before targetNamespace, so this misses manifests that lack that namespace; leave it out';
const TOO_EARLY_FOR_NAME = 'patches run before namePrefix and nameSuffix; write the name as the manifest has it';

export const patchTargetNamespaceTooEarly: ObjectRule = {
  id: 'patch-target-namespace-too-early',
  summary: 'Patches run before targetNamespace, namePrefix and nameSuffix',
  severity: 'warn',
  kinds: ['Kustomization'],
  *check(subject) {
    const { targetNamespace: namespace, namePrefix: prefix, nameSuffix: suffix } = asKustomization(subject.object).spec;
    if (!namespace && !prefix && !suffix) return;

    // A manifest without a namespace counts as being in "default".
    const isFinalNamespace = (text: string | undefined): boolean =>
      Boolean(namespace) && namespace !== 'default' && text === namespace;
    const isFinalName = (text = ''): boolean =>
      Boolean(prefix || suffix) && text.startsWith(prefix ?? '') && text.endsWith(suffix ?? '');

    for (const entry of entriesOf(subject)) {
      const { field, target, reading } = entry;
      // kustomize runs patchesJson6902 after it has set names and namespaces.
      if (entry.list === 'patchesJson6902') continue;
      for (const selected of target ? [target] : reading.patch.objects.map(identityOf)) {
        const at = (key: string): FieldPath => (target ? [...field, 'target', key] : patchField(entry));
        if (isFinalNamespace(selected.namespace)) yield { field: at('namespace'), message: TOO_EARLY_FOR_NAMESPACE };
        if (isFinalName(selected.name)) yield { field: at('name'), message: TOO_EARLY_FOR_NAME };
      }
    }
  },
};
