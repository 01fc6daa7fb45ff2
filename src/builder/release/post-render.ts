import { isBetaVersion } from '../../flux/kinds.js';
import { fieldOf } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { type BuiltPatch, holdsPlaceholder } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { ReleaseFault } from '../../model/release.js';
import { type FieldPath, type JsonObject, listAt, objectAt, stringAt } from '../../syntax/json.js';
import { asFiles, documentFinder, type HelmDocument } from '../helm/documents.js';
import { CannotCheck, DoesNotRender } from '../stop.js';
import type { RenderJob } from './job.js';
import { explainOutput } from './output-failure.js';
import { plainObjects } from './plain-objects.js';
import { explainPostRenderer } from './post-renderer-failure.js';
import {
  holdsMarks,
  mayBeRounded,
  type PostRenderer,
  type Probed,
  probedIn,
  runPostRenderer,
} from './post-renderer.js';
import { unmatchedIn } from './unmatched.js';

const LEGACY_LISTS = ['patchesStrategicMerge', 'patchesJson6902'];
const NONE: PostRenderer = { patches: [], images: [] };

export interface PostRendered {
  readonly objects: readonly { value: JsonObject; document: HelmDocument | undefined; patches: BuiltPatch[] }[];
  /** The targets and images that matched nothing. */
  readonly unmatched: readonly ReleaseFault[];
}

/** A post-renderer, and its field in the HelmRelease. */
export interface Step extends PostRenderer {
  readonly field: FieldPath;
}

/** Each post-renderer in order. `skipped` are the hooks that they do not see. Throws DoesNotRender or CannotCheck. */
export async function postRender(
  job: RenderJob,
  documents: readonly HelmDocument[],
  skipped: readonly HelmDocument[],
): Promise<PostRendered> {
  const steps = stepsOf(job.definition.value);
  const plain = steps.length === 0 ? plainObjects(documents) : undefined;
  if (plain)
    return { objects: plain.map((value, at) => ({ value, document: documents[at], patches: [] })), unmatched: [] };

  let input = asFiles(documents);
  const original = input;
  let objects: Probed[] = [];
  const patches = new Map<string, BuiltPatch[]>();
  const unmatched: ReleaseFault[] = [];

  // Flux's own labels go through kustomize too, so it runs even without a post-renderer.
  for (const [index, step] of (steps.length > 0 ? steps : [{ ...NONE, field: [] }]).entries()) {
    if (holdsPlaceholder(step.patches.map((entry) => objectAt(entry, 'target')))) {
      throw new CannotCheck(
        'variable',
        "a post-renderer's target rests on a variable that is unknown; pass its source in --with",
      );
    }
    const probed = await runPostRenderer(job.kustomize, input, step, { probes: true });
    objects = probed.type === 'printed' ? probedIn(probed.output) : [];
    for (const { value, selectedBy } of objects) {
      const key = formatId(idOf(value));
      patches.set(key, [...(patches.get(key) ?? []), ...patchesOf(job, step, selectedBy)]);
    }
    if (probed.type === 'printed') unmatched.push(...(await unmatchedIn(job, step, { input, objects, skipped })));

    const isLast = index >= steps.length - 1;
    if (isLast && probed.type === 'printed' && !holdsMarks(objects) && !mayBeRounded(probed.output)) break;
    // What fails, and what the next one is given, must be exactly as in Flux.
    const result = await runPostRenderer(job.kustomize, input, step);
    if (result.type !== 'printed') {
      const bare = await runPostRenderer(job.kustomize, original, NONE);
      throw new DoesNotRender([
        bare.type === 'printed'
          ? await explainPostRenderer(job, step, input, result)
          : explainOutput(job, documents, bare),
      ]);
    }
    input = [result.output];
    objects = probedIn(result.output);
  }

  const documentOf = documentFinder(documents);
  return {
    unmatched,
    objects: objects.map(({ value }) => ({
      value,
      document: documentOf(value),
      patches: patches.get(formatId(idOf(value))) ?? [],
    })),
  };
}

function stepsOf(release: JsonObject): Step[] {
  return asRelease(release).spec.postRenderers.flatMap((renderer) => {
    const { kustomize } = renderer;
    if (!kustomize) return [];
    // From v2 the API server drops these lists.
    const legacy = isBetaVersion(release) ? LEGACY_LISTS.find((list) => listAt(kustomize, list).length > 0) : undefined;
    if (legacy)
      throw new CannotCheck('unsupported', `fluxgate does not apply a post-renderer's ${legacy}; move them to patches`);
    return {
      patches: listAt(kustomize, 'patches'),
      images: listAt(kustomize, 'images'),
      field: fieldOf(renderer, 'kustomize'),
    };
  });
}

/** Those that selected an object, and those without a target, which name their object themselves. */
function patchesOf({ definition }: RenderJob, { patches, field }: Step, selectedBy: readonly number[]): BuiltPatch[] {
  return patches.flatMap((written, position) => {
    const target = objectAt(written, 'target');
    if (target && !selectedBy.includes(position)) return [];
    const entry = { object: definition, field: [...field, 'patches', position] };
    return { entry, target, file: undefined, text: stringAt(written, 'patch') ?? '', selectsNothing: () => false };
  });
}
