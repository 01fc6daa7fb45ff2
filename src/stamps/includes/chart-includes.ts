import { isDeepStrictEqual } from 'node:util';
import { BUILT_FROM, INCLUDE_DIGEST, REBUILD } from '../../flux/annotations.js';
import { annotationOf, isSuspended, nameOf } from '../../flux/metadata.js';
import { generationOf, hasCondition } from '../../flux/status.js';
import { asRepository } from '../../flux/views/git-repository.js';
import { asChart } from '../../flux/views/helm-chart.js';
import type { ClusterView } from '../../model/cluster-view.js';
import { annotate, baseline, type Decision, decision, type Edit } from '../../model/decision.js';
import { isOwnWrite, RECONCILER_AFTER_REPUBLISH, type ReviewRequest } from '../../model/request.js';
import { asStored, type Stamp, type StampInput } from '../../model/stamp.js';
import { shortHash } from '../../syntax/digest.js';
import type { JsonObject } from '../../syntax/json.js';
import {
  artifactTime,
  type BuiltFrom,
  builtFromOf,
  followedRepository,
  formatBuiltFrom,
  sameCommit,
  timeOf,
} from './built-from.js';
import { authorsVersion, keepCarrier, removeCarrier, setCarrier, versionIsCarrier } from './chart-carrier.js';
import { artifactToken, hasIncludes, heldDigest, IncludeGraph } from './include-graph.js';
import { describeNewCommits } from './included-commits.js';
import { mayHoldUndoneChange } from './unseen-edits.js';

const NO_STAMP = [annotate(INCLUDE_DIGEST, undefined), annotate(BUILT_FROM, undefined)];

/** Flux keeps a chart's package while its source's revision stands, even when the includes have changed its content. */
export const chartIncludes: Stamp = {
  id: 'chart-includes',
  kinds: ['HelmChart'],
  switches: ['includes'],
  restore({ object, request }) {
    if (followedRepository(asChart(object).spec) === undefined) return [];
    return [...asStored(request, INCLUDE_DIGEST, BUILT_FROM), ...keepCarrier(object, request.oldObject)];
  },
  decide(input) {
    const { object, request, cluster } = input;
    const source = followedRepository(asChart(object).spec);
    if (source === undefined) {
      const edits = [...removeCarrier(object, versionOfAuthor(request)), ...NO_STAMP];
      return decision('unused', 'it does not follow the revisions of a GitRepository', edits);
    }
    if (!cluster) return decision('kept', 'there is no cluster to read its source from');
    if (isSuspended(object)) return decision('waiting', 'the chart is suspended', countEdit(input));
    const occasion = isOwnWrite(request) || changesSpec(input) || asksForRebuild(request);
    if (!occasion) return decision('kept', 'this write changes nothing that the chart is built from');
    return compareWithSource(input, cluster, source);
  },
};

async function compareWithSource(input: StampInput, cluster: ClusterView, source: string): Promise<Decision> {
  const { object, request } = input;
  const repository = await cluster.get('GitRepository', request.namespace, source);
  const { revision, digest } = asRepository(repository).status.artifact;
  if (!repository || revision === undefined || digest === undefined) {
    return decision('waiting', `GitRepository ${source} has no artifact`);
  }

  const published = artifactToken(repository);
  const record = (graph: IncludeGraph, rebuild?: string): Edit[] => {
    // A new generation makes Flux rebuild anyway.
    const carrier = rebuild && !changesSpec(input) ? setCarrier(object, rebuild) : undefined;
    const version = versionIsCarrier(object, carrier) ? versionOfAuthor(request) : undefined;
    const asked = annotationOf(object, REBUILD) ?? lastRebuildRequest(request);
    const includes = graph.heldCommits();
    const generation = generationOf(request.oldObject) + (carrier || changesSpec(input) ? 1 : 0);
    const built = { source, revision, digest, rebuild, asked, version, generation, published, includes };
    return [
      annotate(INCLUDE_DIGEST, hasIncludes(repository) ? heldDigest(repository) : undefined),
      ...(carrier ? [carrier] : []),
      annotate(BUILT_FROM, formatBuiltFrom(built)),
    ];
  };
  const rebuild = (graph: IncludeGraph, why: string): Decision => {
    const token = shortHash(digest, generationOf(request.oldObject));
    return {
      ...decision('requested', `the chart is rebuilt because ${why}`, record(graph, token)),
      event: 'RebuildRequested',
    };
  };
  if (asksForRebuild(request)) return rebuild(await IncludeGraph.read(repository, cluster), `${REBUILD} asks for it`);

  const recorded = builtFromOf(request.oldObject);
  // What was recorded for another source says nothing about this one.
  const last = recorded?.source === source ? recorded : undefined;
  const hadIncludes = last !== undefined && annotationOf(object, INCLUDE_DIGEST) !== undefined;
  if (!hasIncludes(repository) && !hadIncludes) {
    const keepsRecord = last !== undefined || versionIsCarrier(object);
    return decision('unused', `GitRepository ${source} includes nothing`, keepsRecord ? [] : NO_STAMP);
  }

  const sameRevision = last !== undefined && sameCommit(last.revision, revision);
  const asRecorded = sameRevision && last.digest === digest;
  if (asRecorded && !mayHoldUndoneChange(request.oldObject ?? {}, last, repository)) {
    return keepCurrent(input, last, `it is built from ${revision} as that is now`, published);
  }
  const graph = await IncludeGraph.read(repository, cluster);
  if (graph.hasCycle()) return decision('waiting', 'the includes form a cycle');

  const doubt = recorded ? undefined : whyItMayBeStale(request, repository, graph);
  if (doubt) return { ...decision('recorded', doubt, record(graph)), event: 'ChartMayBeStale' };
  if (!last) return decision('recorded', `GitRepository ${source} is seen for the first time`, record(graph));
  if (asRecorded) return rebuild(graph, `it was edited in an outage, when GitRepository ${source} may have differed`);
  if (sameRevision || isBuiltFromEarlierArtifact(input, repository)) {
    const commits = describeNewCommits(graph.heldCommits(), last.includes);
    const cause = commits ? `, from the included ${commits}` : '';
    return rebuild(graph, `GitRepository ${source} has new content under ${revision}${cause}`);
  }
  return decision('recorded', `GitRepository ${source} is at ${revision}, which Flux builds unaided`, record(graph));
}

/** Brings the record's generation up to date, so that only edits in a later outage count as unseen. */
function keepCurrent(input: StampInput, record: BuiltFrom, reason: string, published: string): Decision {
  const generation = generationOf(input.request.oldObject) + (changesSpec(input) ? 1 : 0);
  if (generation === record.generation) return decision('current', reason);
  const edit = annotate(BUILT_FROM, formatBuiltFrom({ ...record, generation, published }));
  return baseline(decision('current', reason, [edit]));
}

/** Flux builds nothing for an edit of a suspended chart, so it must not count as unseen. */
function countEdit(input: StampInput): Edit[] {
  const record = builtFromOf(input.request.oldObject);
  if (record?.generation === undefined || !changesSpec(input)) return [];
  return [annotate(BUILT_FROM, formatBuiltFrom({ ...record, generation: record.generation + 1 }))];
}

/** The revision is new, so Flux rebuilds unaided; but it may have done so before the includes changed under it. */
function isBuiltFromEarlierArtifact(input: StampInput, repository: JsonObject): boolean {
  if (changesSpec(input)) return false;
  if (input.request.fieldManager === RECONCILER_AFTER_REPUBLISH) return true;

  const chart = input.request.oldObject;
  const { artifact, includedArtifacts } = asRepository(repository).status;
  if (!sameCommit(asChart(chart).status.observedSourceArtifactRevision, artifact.revision)) return false;
  // Flux notes the revision before it packages, so also for a build that failed.
  if (!hasCondition(chart, 'Ready')) return false;
  if (annotationOf(chart, INCLUDE_DIGEST) !== heldDigest(repository)) return artifactTime(chart) < timeOf(artifact);
  // The includes are as they were stamped, but may have changed and changed back since the build.
  return includedArtifacts.some((included) => artifactTime(chart) < timeOf(included));
}

/** Installing fluxgate rebuilds nothing, so a chart that may lack what its includes hold is only pointed out. */
function whyItMayBeStale(request: ReviewRequest, repository: JsonObject, graph: IncludeGraph): string | undefined {
  const { namespace, name, oldObject: chart } = request;
  if (!asChart(chart).status.artifact.revision) return undefined;
  const source = nameOf(repository);
  const held = heldDigest(repository);
  if ((graph.currentDigest() ?? held) !== held) {
    const command = `flux reconcile source git -n ${namespace} ${source}`;
    return `GitRepository ${source} is behind its includes, so the chart may be stale until Flux's next interval; to catch up now: ${command}`;
  }
  if (artifactTime(chart) >= artifactTime(repository)) return undefined;
  const command = `kubectl annotate helmchart -n ${namespace} ${name} --overwrite ${REBUILD}=1`;
  return `the chart is older than the artifact of GitRepository ${source}, so it may be stale; to rebuild it: ${command}`;
}

function changesSpec({ object, request }: StampInput): boolean {
  return !isDeepStrictEqual(object.spec, request.oldObject?.spec);
}

function asksForRebuild(request: ReviewRequest): boolean {
  const value = annotationOf(request.object, REBUILD);
  return value !== undefined && value !== lastRebuildRequest(request);
}

/** A value that was there before the first stamp asks for nothing. */
function lastRebuildRequest({ object, oldObject }: ReviewRequest): string | undefined {
  const recorded = builtFromOf(oldObject);
  return recorded ? recorded.asked : annotationOf(oldObject ?? object, REBUILD);
}

function versionOfAuthor({ object, oldObject }: ReviewRequest): string | undefined {
  // A chart that is restored from a backup brings its own record.
  return authorsVersion(object, (builtFromOf(oldObject) ?? builtFromOf(object))?.version);
}
