import { asRepository } from '../../flux/views/git-repository.js';

// The order of the Git client's clone, in fluxcd/pkg git/gogit. The API's comments rank semver above tag; the code does not.
const PRECEDENCE = ['commit', 'name', 'tag', 'semver', 'branch'] as const;

export type RefField = (typeof PRECEDENCE)[number];

/** The fields of a GitRepository's `spec.ref` that are set. The first decides what is checked out. */
export function refFieldsOf(object: unknown): RefField[] {
  const { ref } = asRepository(object).spec;
  return PRECEDENCE.filter((name) => ref[name]);
}
