import { isDeepStrictEqual } from 'node:util';
import { BUILT_FROM, INCLUDE_DIGEST, REBUILD } from '../flux/annotations.js';
import { annotationOf, isSuspended } from '../flux/metadata.js';
import { generationOf, hasCondition } from '../flux/status.js';
import type { ClusterView } from '../review/cluster-view.js';
import { isOwnWrite, RECONCILER_AFTER_REPUBLISH } from '../review/request.js';
import { shortHash } from '../syntax/digest.js';
import { type JsonObject, listAt, stringAt } from '../syntax/json.js';
import { artifactTime, type BuiltFrom, builtFromOf, formatBuiltFrom, sameCommit } from './built-from.js';
import { authorsVersion, keepCarrier, releaseCarrier, setCarrier, versionIsCarrier } from './chart-carrier.js';
import { heldDigest, includedNames, IncludeGraph } from './include-graph.js';
import { carryOver, type Stamp, type StampContext } from './stamp.js';

/** The name of the GitRepository, for a chart spec that follows its revisions. */
export function followedRepository(spec: unknown): string | undefined {
  const follows =
    stringAt(spec, 'reconcileStrategy') === 'Revision' && stringAt(spec, 'sourceRef', 'kind') === 'GitRepository';
  return follows ? stringAt(spec, 'sourceRef', 'name') : undefined;
}

/** Flux keeps a chart's package while its source's revision stands, even when the includes have changed its content. */
export const chartIncludes: Stamp = {
  id: 'chart-includes',
  kinds: ['HelmChart'],
  switches: ['includes'],
  async apply(context) {
    const { request, draft, cluster } = context;
    const { object, oldObject } = request;
    const recorded = builtFromOf(oldObject);
    const version = authorsVersion(context, (recorded ?? builtFromOf(object))?.version);
    const source = followedRepository(object.spec);
    if (source === undefined) {
      releaseCarrier(context, version);
      return forgetBuild(context);
    }
    carryOver(context, INCLUDE_DIGEST, BUILT_FROM);
    keepCarrier(context);

    const rebuildsAnyway = !isDeepStrictEqual(draft.object.spec, oldObject?.spec);
    const ask = annotationOf(object, REBUILD);
    const lastAsk = recorded ? recorded.asked : annotationOf(oldObject ?? object, REBUILD);
    const asked = ask !== undefined && ask !== lastAsk;
    if (!cluster || isSuspended(object) || !(rebuildsAnyway || asked || isOwnWrite(request))) return;

    const next = await nextBuild(context, cluster, source, { recorded, rebuildsAnyway, asked });
    if (!next) return;
    draft.annotate(
      BUILT_FROM,
      formatBuiltFrom({ ...next, asked: ask ?? lastAsk, version: versionIsCarrier(context) ? version : undefined }),
    );
  },
};

function forgetBuild({ draft }: StampContext): void {
  for (const key of [INCLUDE_DIGEST, BUILT_FROM]) draft.annotate(key, undefined);
}

interface Occasion {
  readonly recorded: BuiltFrom | undefined;
  readonly rebuildsAnyway: boolean;
  readonly asked: boolean;
}

/** Moves the include digest and, where Flux would not rebuild, the carrier. Undefined when nothing moves. */
async function nextBuild(
  context: StampContext,
  cluster: ClusterView,
  source: string,
  { recorded, rebuildsAnyway, asked }: Occasion,
): Promise<BuiltFrom | undefined> {
  const { request, draft } = context;
  const repository = await cluster.get('GitRepository', request.namespace, source);
  const [revision, digest] = ['revision', 'digest'].map((field) => stringAt(repository, 'status', 'artifact', field));
  if (!repository || revision === undefined || digest === undefined) return undefined;

  const includes = includedNames(repository).length + listAt(repository, 'status', 'includedArtifacts').length > 0;
  const last = recorded?.source === source ? recorded : undefined;
  if (!asked && !includes && !(last && draft.annotation(INCLUDE_DIGEST))) {
    // What was recorded for another source says nothing about this one.
    if (!last && !versionIsCarrier(context)) forgetBuild(context);
    return undefined;
  }
  const sameRevision = last !== undefined && sameCommit(last.revision, revision);
  if (!asked && sameRevision && last.digest === digest) return undefined;
  if (!asked && (await IncludeGraph.read(repository, cluster)).hasCycle()) return undefined;

  const stale =
    sameRevision || (last !== undefined && !rebuildsAnyway && builtFromEarlierArtifact(context, repository));
  draft.annotate(INCLUDE_DIGEST, includes ? heldDigest(repository) : undefined);
  if (!asked && !stale) return { source, revision, digest };

  const rebuild = shortHash(digest, generationOf(request.oldObject));
  if (!rebuildsAnyway) setCarrier(context, rebuild);
  return { source, revision, digest, rebuild };
}

/** The revision is new, so Flux rebuilds unaided; but it may have done so before the includes changed under it. */
function builtFromEarlierArtifact({ request, draft }: StampContext, repository: JsonObject): boolean {
  if (draft.annotation(INCLUDE_DIGEST) === heldDigest(repository)) return false;
  if (request.fieldManager === RECONCILER_AFTER_REPUBLISH) return true;
  const chart = request.oldObject;
  const observed = stringAt(chart, 'status', 'observedSourceArtifactRevision');
  const built = sameCommit(observed, stringAt(repository, 'status', 'artifact', 'revision'));
  // Flux notes the revision before it packages, so also for a build that failed.
  return built && hasCondition(chart, 'Ready') && artifactTime(chart) < artifactTime(repository);
}
