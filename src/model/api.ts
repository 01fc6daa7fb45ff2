import type { Json } from '../syntax/json.js';
import type { Doubt } from './doubt.js';

// What is known of the API server that a build is applied to.

/** The part of OpenAPI that a CustomResourceDefinition may use. Built-in kinds are described in the same terms. */
export interface Schema {
  readonly type?: string;
  readonly format?: string;
  readonly nullable?: boolean;
  readonly default?: Json;
  readonly enum?: readonly Json[];
  readonly pattern?: string;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minimum?: number | bigint;
  readonly maximum?: number | bigint;
  readonly multipleOf?: number | bigint;
  readonly exclusiveMinimum?: boolean;
  readonly exclusiveMaximum?: boolean;
  readonly items?: Schema;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly required?: readonly string[];
  readonly minProperties?: number;
  readonly maxProperties?: number;
  readonly allOf?: readonly Schema[];
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly not?: Schema;
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-embedded-resource'?: boolean;
  readonly 'x-kubernetes-list-type'?: string;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
  readonly 'x-kubernetes-validations'?: readonly ValidationRule[];
}

export interface ValidationRule {
  readonly rule: string;
  readonly message?: string;
  readonly fieldPath?: string;
}

export interface KnownKind {
  readonly group: string;
  readonly kind: string;
  readonly namespaced: boolean;
  /**
   * - `kubernetes`, `flux`: what those projects define, in no release in particular.
   * - `definition`: a CustomResourceDefinition of the build, or from outside Git.
   * - `cluster`: only the cluster's list of APIs names it.
   */
  readonly origin: 'kubernetes' | 'flux' | 'definition' | 'cluster';
  /** The versions that its origin serves. Of a built-in kind, only those that the build uses have their schema. */
  readonly versions: ReadonlyMap<string, Schema | undefined>;
  /** Why the cluster's schema may differ from this one. */
  readonly doubt?: Doubt;
  /** The Flux release that the schema is of, when the only doubt is that the cluster may run another. */
  readonly otherFlux?: string;
}

export interface KnownApi {
  readonly kinds: readonly KnownKind[];
  find(group: string, kind: string): KnownKind | undefined;
  /** From `--kubeconfig`: the kinds of each `apiVersion` that the cluster lists. Undefined for one that did not answer. */
  readonly listed: ReadonlyMap<string, readonly ListedKind[] | undefined> | undefined;
}

export interface ListedKind {
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}
