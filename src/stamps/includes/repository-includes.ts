import { isDeepStrictEqual } from 'node:util';
import { INCLUDE_DIGEST, INCLUDES_SEEN } from '../../flux/annotations.js';
import { annotationOf, isSuspended } from '../../flux/metadata.js';
import { isSet } from '../../flux/view.js';
import { asRepository } from '../../flux/views/git-repository.js';
import { annotate, type Decision, decision } from '../../model/decision.js';
import { isOwnWrite, isResuming, type ReviewRequest } from '../../model/request.js';
import { asStored, type Stamp } from '../../model/stamp.js';
import { droppedTokens, requestReconcile } from '../upgrades/reconcile-request.js';
import { artifactToken, heldDigest, includedNames, IncludeGraph, publishedSinceStamp } from './include-graph.js';

const NO_STAMP = [annotate(INCLUDE_DIGEST, undefined), annotate(INCLUDES_SEEN, undefined)];

/** A GitRepository does not watch its includes, so it is woken when one has a new artifact. */
export const repositoryIncludes: Stamp = {
  id: 'repository-includes',
  kinds: ['GitRepository'],
  switches: ['includes'],
  restore: (input) => [...droppedTokens(input), ...asStored(input.request, INCLUDE_DIGEST, INCLUDES_SEEN)],
  async decide({ object, request, cluster }) {
    if (includedNames(object).length === 0) return decision('unused', 'it includes nothing', NO_STAMP);
    if (!cluster) return decision('kept', 'there is no cluster to read its includes from');
    if (isSuspended(object)) return decision('waiting', 'the repository is suspended');
    if (!isOwnWrite(request) && !wakesFlux(request)) return decision('kept', 'this write leaves its includes alone');
    return compareWithIncludes(request, await IncludeGraph.read(object, cluster, request.namespace));
  },
};

function compareWithIncludes(request: ReviewRequest, graph: IncludeGraph): Decision {
  const repository = request.oldObject;
  const digest = graph.currentDigest();
  if (digest === undefined) return decision('waiting', 'an included repository has no artifact');
  if (graph.hasCycle()) return decision('waiting', 'the includes form a cycle');

  const stamp = annotationOf(repository, INCLUDE_DIGEST);
  const behind = digest !== heldDigest(repository);
  if (digest === stamp && !behind) return decision('current', 'its artifact holds its includes as they are now');
  // An artifact that is newer than the stamp and still behind holds a change that was undone since.
  if (digest === stamp && !publishedSinceStamp(repository)) {
    return decision('waiting', 'its artifact is behind its includes until Flux reconciles it');
  }

  const edits = [annotate(INCLUDE_DIGEST, digest), annotate(INCLUDES_SEEN, artifactToken(repository))];
  if (wakesFlux(request)) return decision('recorded', 'Flux takes its includes with this write', edits);
  if (graph.isSettling()) return decision('waiting', 'a repository further down is about to change');
  if (!behind) return decision('recorded', 'its artifact already holds its includes', edits);
  // Installing fluxgate sets nothing in motion.
  if (stamp === undefined && isSet(asRepository(repository).status.artifact)) {
    return decision('recorded', 'its includes are seen for the first time', edits);
  }
  return decision('requested', 'an included repository changed', [...edits, requestReconcile(request, digest)]);
}

/** These writes raise the generation, so Flux reconciles unasked. */
function wakesFlux(request: ReviewRequest): boolean {
  return isResuming(request) || !isDeepStrictEqual(includedNames(request.object), includedNames(request.oldObject));
}
