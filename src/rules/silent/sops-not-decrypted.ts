import { DECRYPT, optsOutOfDecryption } from '../../flux/decryption.js';
import { nameOf } from '../../flux/metadata.js';
import type { BuiltObject } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { valueAt } from '../../syntax/json.js';
import { asHolder } from '../values/referenced-data.js';

const CIPHERTEXT = 'ENC[AES256_GCM,';

export const sopsNotDecrypted: BuildRule = {
  id: 'sops-not-decrypted',
  summary: 'A Kustomization without decryption applies an object that SOPS encrypted',
  severity: 'deny',
  needs: 'build',
  *check({ kustomizations }) {
    for (const { value, definition, objects } of kustomizations) {
      for (const object of objects.filter((one) => optsOutOfDecryption(one.value) && isRefused(one))) {
        const remedy = `remove the annotation ${DECRYPT}, or keep the ciphertext under stringData`;
        yield { object, field: ['data'], message: `ciphertext is no base64, so the Kustomization fails; ${remedy}` };
      }
      // What a root outside Git sets is not known.
      if (!definition || valueAt(value, 'spec', 'decryption')) continue;
      const encrypted = objects.filter(needsDecryption);
      const refused = encrypted.find(isRefused);
      const example = refused ?? encrypted[0];
      if (!example) continue;
      const effect = refused ? 'the Kustomization fails' : 'Flux applies the ciphertext, or fails';
      const cause = `${example.value.kind as string} "${nameOf(example.value)}" is encrypted with SOPS`;
      const isInParent = valueAt(definition.applier.value, 'spec', 'decryption');
      const remedy = `add spec.decryption with provider: sops${isInParent ? ", since a parent's is not inherited" : ''}`;
      const message = `${cause} and nothing decrypts it, so ${effect}; ${remedy}`;
      yield { object: definition, field: ['spec'], message, doubtful: !refused };
    }
  },
};

function needsDecryption({ value, encrypted }: BuiltObject): boolean {
  // An operator in the cluster decrypts these.
  if (value.kind === 'SopsSecret') return false;
  if (optsOutOfDecryption(value)) return false;
  // A secretGenerator puts a whole encrypted file under one key.
  return encrypted || secretData(value).some((text) => Buffer.from(text, 'base64').includes(CIPHERTEXT));
}

/** Ciphertext is not base64. */
function isRefused({ value }: BuiltObject): boolean {
  return secretData(value).some((text) => text.startsWith(CIPHERTEXT));
}

function secretData(object: BuiltObject['value']): string[] {
  if (object.kind !== 'Secret') return [];
  return Object.values(asHolder(object).data ?? {}).filter((text) => typeof text === 'string');
}
