/** What `postBuild` did to one object. */
export interface Substitution {
  /** The texts that came from Secrets, to be masked in every output. */
  readonly secrets: readonly string[];
}
