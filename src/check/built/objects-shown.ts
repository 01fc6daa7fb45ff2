import { withoutSecretData } from '../../builder/secrets/secret-data.js';
import { isApplied, typeOf } from '../../model/applied.js';
import { allObjectsOf, type Build } from '../../model/build.js';
import { MASKED } from '../../model/masking.js';
import { idOf, type ObjectId } from '../../model/object-id.js';
import { isObject, type Json, type JsonObject } from '../../syntax/json.js';

// What `fluxgate build` prints. An object passes the exit as a row, so that one that is masked whole keeps its name.

export interface ObjectRow extends ObjectId {
  readonly apiVersion: string;
  readonly value: Json;
}

export function objectRowsOf(build: Build): ObjectRow[] {
  return allObjectsOf(build)
    .filter(isApplied)
    .map(({ value }) => ({
      apiVersion: typeOf(value).apiVersion,
      ...idOf(value),
      value: withoutSecretData(value),
    }));
}

export function objectIn({ apiVersion, kind, namespace, name, value }: ObjectRow): JsonObject {
  if (isObject(value)) return value;
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }) }, [MASKED]: MASKED };
}
