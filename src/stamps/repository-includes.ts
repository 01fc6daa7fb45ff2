import { isDeepStrictEqual } from 'node:util';
import { INCLUDE_DIGEST } from '../flux/annotations.js';
import { isSuspended } from '../flux/metadata.js';
import { isOwnWrite } from '../review/request.js';
import { objectAt } from '../syntax/json.js';
import { heldDigest, includedNames, IncludeGraph } from './include-graph.js';
import { keepTokens, requestReconcile } from './reconcile-request.js';
import { carryOver, isResuming, type Stamp } from './stamp.js';

/** A GitRepository does not watch its includes, so it is woken when one has a new artifact. */
export const repositoryIncludes: Stamp = {
  id: 'repository-includes',
  kinds: ['GitRepository'],
  switches: ['includes'],
  async apply(context) {
    const { request, draft, cluster } = context;
    const { object, oldObject, namespace } = request;
    keepTokens(context);
    if (includedNames(object).length === 0) return draft.annotate(INCLUDE_DIGEST, undefined);
    carryOver(context, INCLUDE_DIGEST);

    // These raise the generation, so Flux reconciles unasked.
    const byAuthor = isResuming(request) || !isDeepStrictEqual(includedNames(object), includedNames(oldObject));
    if (!cluster || isSuspended(object) || !(byAuthor || isOwnWrite(request))) return;

    const graph = await IncludeGraph.read(object, cluster, namespace);
    const [stamp, digest] = [draft.annotation(INCLUDE_DIGEST), graph.currentDigest()];
    if (digest === undefined || digest === stamp || graph.hasCycle() || (!byAuthor && graph.isSettling())) return;
    draft.annotate(INCLUDE_DIGEST, digest);
    // The first stamp of a repository with an artifact is a baseline: installing fluxgate sets nothing in motion.
    const baseline = stamp === undefined && objectAt(oldObject, 'status', 'artifact') !== undefined;
    if (!byAuthor && !baseline && digest !== heldDigest(oldObject ?? object)) requestReconcile(context, digest);
  },
};
