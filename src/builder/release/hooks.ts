import { FLUX_SINCE, fluxDoes } from '../../flux/versions/flux.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { Doubt } from '../../model/doubt.js';
import type { ReleaseFault } from '../../model/release.js';
import { isObject } from '../../syntax/json.js';
import { type HelmDocument, readLeniently } from '../helm/documents.js';
import { DoesNotRender } from '../stop.js';
import type { RenderJob } from './job.js';
import { postRender, type PostRendered } from './post-render.js';

const ONLY_WITH_HOOKS: Doubt = {
  cause: 'flux-version',
  reason: `only from Flux ${FLUX_SINCE.postRendersHooks}`,
  remedy: 'pass --flux-version',
};

export interface Manifests {
  readonly objects: readonly (PostRendered['objects'][number] & { readonly isPostRendered: boolean })[];
  readonly faults: readonly ReleaseFault[];
}

/** Post-renders a chart's output, with its hooks as the cluster's Flux treats them. */
export async function manifestsOf(job: RenderJob, documents: readonly HelmDocument[]): Promise<Manifests> {
  const byGate = job.gates.UseHelm3Defaults ? 'nohooks' : undefined;
  const postRenderStrategy = asRelease(job.definition.value).spec.postRenderStrategy || byGate;
  const postRendersHooks = fluxDoes('postRendersHooks', job.fluxVersion);
  const strategy = postRendersHooks === 'no' ? 'nohooks' : postRenderStrategy || 'combined';
  try {
    return await withStrategy(job, documents, strategy);
  } catch (error) {
    const mayBeOlder =
      postRendersHooks === 'depends' && !postRenderStrategy && documents.some(({ role }) => role === 'hook');
    if (!(error instanceof DoesNotRender) || !mayBeOlder) throw error;
    const older = await withStrategy(job, documents, 'nohooks');
    const faults = error.faults.map((fault) => ({ ...fault, doubt: ONLY_WITH_HOOKS }));
    return { ...older, faults: [...faults, ...older.faults] };
  }
}

async function withStrategy(job: RenderJob, documents: readonly HelmDocument[], strategy: string): Promise<Manifests> {
  const ofRole = (...roles: HelmDocument['role'][]): HelmDocument[] =>
    documents.filter(({ role }) => roles.includes(role));
  const skipped = strategy === 'nohooks' ? ofRole('hook') : [];
  const groups =
    strategy === 'combined'
      ? [ofRole('resource', 'hook')]
      : [ofRole('resource'), skipped.length > 0 ? [] : ofRole('hook')];
  const results: PostRendered[] = [];
  // Helm runs no post-renderer on an empty group.
  for (const group of groups) if (group.length > 0) results.push(await postRender(job, group, skipped));

  const untouched = (some: readonly HelmDocument[]): Manifests['objects'] =>
    some.flatMap((document) => {
      const value = readLeniently(document.text);
      return isObject(value) ? { value, document, patches: [], isPostRendered: false } : [];
    });
  const postRendered = results.flatMap(({ objects }) => objects.map((object) => ({ ...object, isPostRendered: true })));
  const isInEach = ({ field }: ReleaseFault): boolean =>
    results.every(({ unmatched }) => unmatched.some((other) => other.field.join() === field.join()));
  return {
    objects: [...untouched(ofRole('definition')), ...postRendered, ...untouched(skipped)],
    faults: results[0]?.unmatched.filter(isInEach) ?? [],
  };
}
