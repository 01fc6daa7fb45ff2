import type { BuildProblem } from '../model/build.js';

/** Flux cannot build this Kustomization either. */
export class DoesNotBuild extends Error {
  constructor(readonly problem: BuildProblem) {
    super(problem.message);
  }
}

/** Nothing is known about this Kustomization. The message says why, and which flag would help. */
export class CannotCheck extends Error {}
