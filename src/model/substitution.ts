import type { FieldPath } from '../syntax/json.js';

/** One `${...}` in an object. */
export interface VariableUse {
  readonly field: FieldPath;
  /** The whole string that holds it, before substitution. */
  readonly text: string;
  /** From `${` to `}`. */
  readonly written: string;
  readonly name: string;
  /**
   * - `defined`: a source or the Kustomization has it, though its value may be encrypted.
   * - `undefined`: none has it.
   * - `unknown`: only a source that could not be read may have it.
   */
  readonly state: 'defined' | 'undefined' | 'unknown';
  readonly hasDefault: boolean;
}

/** Why Flux fails on the object, an undefined variable aside. */
export interface SubstitutionFailure {
  /** An expression is malformed, a value breaks the object's YAML, or it gives the object another one's name. */
  readonly cause: 'expression' | 'yaml' | 'same-name';
  readonly field: FieldPath;
  readonly written: string;
  /** What is wrong with the expression. */
  readonly reason: string;
  readonly isCertain: boolean;
}

/** A string that substitution made into something else. */
export interface Retyped {
  readonly field: FieldPath;
  /** Its first expression, and that one's variable. */
  readonly written: string;
  readonly name: string;
  /** The value reads as a number that prints as other text, as `1.10` does. Absent for a Secret's. */
  readonly altered?: { readonly from: string; readonly to: string };
  /** No source that could not be read may override its variables. */
  readonly isCertain: boolean;
}

/** A variable as rules may see it: without its value. */
export interface VariableName {
  readonly name: string;
  /** The entry of the Kustomization's `postBuild` that brings it. */
  readonly field: FieldPath;
}

/** What `postBuild` did to one object. */
export interface Substitution {
  /** The same for all objects of one Kustomization. */
  readonly variables: readonly VariableName[];
  readonly uses: readonly VariableUse[];
  readonly failures: readonly SubstitutionFailure[];
  readonly retyped: readonly Retyped[];
}
