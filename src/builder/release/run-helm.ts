import { isDeepStrictEqual } from 'node:util';
import { RENDER_DOUBTS } from '../../model/doubt.js';
import { readingOf } from '../charts/chart-reading.js';
import { isLibrary } from '../helm/as-controller.js';
import { documentsIn } from '../helm/documents.js';
import type { TemplateRequest } from '../helm/program.js';
import type { TemplateRefusal } from '../helm/result.js';
import { DoesNotRender, renderStopOf } from '../stop.js';
import { badReleaseName, emptyLibrary, refusal, subchartFaults, unloadableChart } from './chart-failure.js';
import type { RenderJob } from './job.js';
import { brokenSchema, schemaFaults, withHelmDoubts } from './schema-failure.js';
import { explainTemplate } from './template-failure.js';

export const WITHOUT_SCHEMA = "its values are not held against the chart's schema";

export interface HelmOutput {
  readonly output: string;
  /** The job with the request that Helm rendered in the end. */
  readonly job: RenderJob;
  /** Why the values were not held against the chart's schema. */
  readonly withoutSchema?: string;
  /** Says which APIs the cluster was taken to have. */
  readonly assumedApis?: string;
}

/** Where Helm fails for what the repository cannot show, it is tried without that. Throws DoesNotRender or CannotCheck. */
export async function runHelm(job: RenderJob): Promise<HelmOutput> {
  const result = await job.helm.template(job.request);
  switch (result.type) {
    case 'printed': {
      const { chart } = job.found;
      if (isLibrary(chart) && documentsIn(result.output, chart, job.helms).length === 0)
        throw new DoesNotRender([emptyLibrary(job)]);
      return { output: result.output, job };
    }
    case 'template-unparsable':
    case 'template-refuses':
    case 'template-breaks':
    case 'template-prints-no-object':
      return afterTemplateRefusal(result, job);
    case 'schema-unmet': {
      const faults = await withHelmDoubts(schemaFaults(result.complaints, job), job);
      if (faults.length > 0) throw new DoesNotRender(faults);
      return withoutSchemas(job, 'some are unknown; pass their sources in --with');
    }
    case 'schema-unreadable':
      return withoutSchemas(job, 'Helm cannot read it');
    case 'schema-invalid':
      throw new DoesNotRender([brokenSchema(result, job)]);
    case 'chart-unloadable':
      throw new DoesNotRender([unloadableChart(result, job)]);
    case 'subchart-values-no-map':
      throw new DoesNotRender(await subchartFaults(job));
    case 'release-name':
      throw new DoesNotRender([badReleaseName(job)]);
    case 'refused':
      throw new DoesNotRender([await refusal(result.cause, job)]);
  }
}

async function withoutSchemas(job: RenderJob, why: string): Promise<HelmOutput> {
  const result = await runHelm({ ...job, request: { ...job.request, schemas: undefined } });
  return { ...result, withoutSchema: `${WITHOUT_SCHEMA}: ${why}` };
}

async function afterTemplateRefusal(refused: TemplateRefusal, job: RenderJob): Promise<HelmOutput> {
  const { types } = job.request;
  const asked = types && !job.knows.apis ? unlistedApis(job, types) : [];
  const withAsked = [...(types ?? []), ...asked];
  if (asked.length > 0 && !isDeepStrictEqual(await job.helm.template({ ...job.request, types: withAsked }), refused)) {
    const names = [...new Set(asked.map(({ apiVersion }) => apiVersion))].join(', ');
    const result = await runHelm({ ...job, request: { ...job.request, types: withAsked } }).catch(renderStopOf);
    if (result instanceof DoesNotRender) {
      throw new DoesNotRender(result.faults.map((fault) => ({ ...fault, doubt: RENDER_DOUBTS.apis })));
    }
    if (result instanceof Error) throw result;
    const assumedApis = `it renders only in a cluster with more APIs, so these are assumed: ${names}; pass --kubeconfig`;
    return { ...result, assumedApis };
  }
  throw new DoesNotRender([await explainTemplate(refused, job)]);
}

/** A library chart asks for many APIs, and most of its releases use none of them. */
export async function printsTheSameWithAllApis(job: RenderJob, output: string): Promise<boolean> {
  const { types = [] } = job.request;
  const request = { ...job.request, types: [...types, ...unlistedApis(job, types)] };
  const result = await job.helm.template(request).catch(renderStopOf);
  return isDeepStrictEqual(result, { type: 'printed', output });
}

/** Those that the chart asks for, and that may have come to the cluster from outside the repository. */
export function unlistedApis({ found }: RenderJob, types: NonNullable<TemplateRequest['types']>): typeof types {
  const asked = readingOf(found.chart).askedApis();
  const isBuiltIn = (apiVersion: string): boolean =>
    /^[\w.]+\.k8s\.io\//.test(apiVersion) &&
    types.some((type) => type.apiVersion.split('/')[0] === apiVersion.split('/')[0]);
  return asked
    .filter(
      ({ apiVersion, kind }) => !types.some((type) => type.apiVersion === apiVersion && (!kind || type.kind === kind)),
    )
    .filter(({ apiVersion }) => !isBuiltIn(apiVersion))
    .map(({ apiVersion, kind = 'Unknown' }) => ({ apiVersion, kind, namespaced: true }));
}
