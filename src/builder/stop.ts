import type { BuildProblem } from '../model/build.js';
import type { ReleaseFault } from '../model/release.js';

/** Flux cannot build this Kustomization either. */
export class DoesNotBuild extends Error {
  constructor(readonly problem: BuildProblem) {
    super(problem.message);
  }
}

/** Flux cannot install this release either. */
export class DoesNotRender extends Error {
  constructor(readonly faults: readonly ReleaseFault[]) {
    super(faults[0]?.message);
  }
}

export { CannotCheck } from '../syntax/cannot-check.js';
