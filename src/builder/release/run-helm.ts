import { readingOf } from '../charts/chart-reading.js';
import type { TemplateRequest } from '../helm/program.js';
import { DoesNotRender } from '../stop.js';
import type { RenderJob } from './job.js';
import { BROKEN_SCHEMA, brokenSchema, SCHEMA_FAILURE, schemaFaults } from './schema-failure.js';
import { explainHelmFailure } from './template-failure.js';

export interface HelmOutput {
  readonly output: string;
  /** The job with the request that Helm rendered in the end. */
  readonly job: RenderJob;
  readonly unchecked: readonly string[];
}

/** Where Helm fails for what the repository cannot show, it is tried without that. Throws DoesNotRender or CannotCheck. */
export async function runHelm(job: RenderJob): Promise<HelmOutput> {
  const { output = '', error } = await job.helm.template(job.request);
  if (error === undefined) return { output, job, unchecked: [] };
  const again = async (change: Partial<TemplateRequest>, note: string): Promise<HelmOutput> => {
    const result = await runHelm({ ...job, request: { ...job.request, ...change } });
    return { ...result, unchecked: [note, ...result.unchecked] };
  };

  if (BROKEN_SCHEMA.test(error)) throw new DoesNotRender([brokenSchema(error, job)]);
  if (SCHEMA_FAILURE.test(error)) {
    const faults = schemaFaults(error, job);
    if (faults.length > 0) throw new DoesNotRender(faults);
    const why = error.includes("\n- at '") ? 'some are unknown; pass their sources in --with' : 'Helm cannot read it';
    return again({ schemas: undefined }, `its values are not held against the chart's schema: ${why}`);
  }

  const { types } = job.request;
  const asked = types && !job.knows.apis ? unlistedApis(job, types) : [];
  const withAsked = [...(types ?? []), ...asked];
  if (asked.length > 0 && (await job.helm.template({ ...job.request, types: withAsked })).error !== error) {
    const names = [...new Set(asked.map(({ apiVersion }) => apiVersion))].join(', ');
    const note = `it renders only in a cluster with more APIs, so these are assumed: ${names}; pass --kubeconfig`;
    return again({ types: withAsked }, note).catch((failure: unknown) => {
      if (!(failure instanceof DoesNotRender)) throw failure;
      throw new DoesNotRender(failure.faults.map((fault) => ({ ...fault, doubtful: true })));
    });
  }
  throw new DoesNotRender([await explainHelmFailure(error, job)]);
}

/** Those that the chart asks for, and that may have come to the cluster from outside the repository. */
function unlistedApis({ found }: RenderJob, types: NonNullable<TemplateRequest['types']>): typeof types {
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
