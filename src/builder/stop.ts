import type { BuildProblem } from '../model/build.js';
import type { ReleaseFault } from '../model/release.js';
import { CannotCheck } from '../syntax/cannot-check.js';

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

export { CannotCheck };

/** In place of a reason that may quote a Secret. */
export const WITHHELD = "the details rest on a Secret's data";

/** For `catch`: what stops a Kustomization is a result. Any other error goes on. */
export function stopOf(error: unknown): CannotCheck | DoesNotBuild {
  if (error instanceof CannotCheck || error instanceof DoesNotBuild) return error;
  throw error;
}

/** The same for a release. */
export function renderStopOf(error: unknown): CannotCheck | DoesNotRender {
  if (error instanceof CannotCheck || error instanceof DoesNotRender) return error;
  throw error;
}
