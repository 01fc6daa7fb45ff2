import { imagesIn, repositoryOfImage } from '../../flux/container-images.js';
import { shape, text } from '../../flux/view.js';
import { holdsPlaceholder } from '../../model/build.js';
import { idOf } from '../../model/object-id.js';
import type { ReleaseFault } from '../../model/release.js';
import { type FieldPath, type Json, type JsonObject, objectAt } from '../../syntax/json.js';
import { someOf } from '../../syntax/lists.js';
import { nearest } from '../../syntax/nearest.js';
import { type HelmDocument, readLeniently } from '../helm/documents.js';
import type { RenderJob } from './job.js';
import type { Step } from './post-render.js';
import { beforePatch, type Probed } from './post-renderer.js';

const asTarget = shape({ kind: text, name: text, namespace: text }).view;
const asImage = shape({ name: text, newName: text }).view;

/** The targets and images of one post-renderer that match nothing. `objects` is its output. */
export async function unmatchedIn(
  job: RenderJob,
  step: Step,
  {
    input,
    objects,
    skipped,
  }: { input: readonly string[]; objects: readonly Probed[]; skipped: readonly HelmDocument[] },
): Promise<ReleaseFault[]> {
  const faults: ReleaseFault[] = [];
  const report = (field: FieldPath, message: string): void => {
    faults.push({
      object: job.definition,
      field: [...step.field, ...field],
      cause: 'postrenderer-matches-nothing',
      message,
    });
  };

  for (const [position, entry] of step.patches.entries()) {
    const target = objectAt(entry, 'target');
    if (!target || objects.some(({ selectedBy }) => selectedBy.includes(position))) continue;
    // The patch may have deleted what it selected, or its mark.
    const before = await beforePatch(job.kustomize, input, step.patches, position);
    if (before?.selected.length !== 0) continue;
    const hooks = skipped.map((document) => readLeniently(document.text));
    report(
      ['patches', position, 'target'],
      `the target selects no object, so the patch does nothing; ${adviceOn(target, before.all, hooks)}`,
    );
  }

  const rendered = [...new Set(objects.flatMap(({ value }) => imagesIn(value).map(repositoryOfImage)))];
  for (const [position, entry] of step.images.entries()) {
    const { name = '', newName } = asImage(entry);
    // kustomize reads the name as a pattern, and a later entry may rename the result.
    if (/[*+?|([\\]/.test(name) || holdsPlaceholder([name, rendered])) continue;
    const results = [newName || name, ...step.images.slice(position + 1).map((later) => asImage(later).newName)];
    if (results.some((result) => result && rendered.includes(repositoryOfImage(result)))) continue;
    const advice = rendered.length > 0 ? `the chart renders ${someOf(rendered)}` : 'the chart renders no container';
    report(['images', position, 'name'], `no container has this image, so the entry does nothing; ${advice}`);
  }
  return faults;
}

/** What was rendered instead of an object with this kind, name and namespace. */
export function adviceOn(target: JsonObject, objects: readonly JsonObject[], hooks: readonly Json[] = []): string {
  const { kind, name, namespace } = asTarget(target);
  const fits = (value: Json): boolean => (!kind || idOf(value).kind === kind) && (!name || idOf(value).name === name);
  const same = objects.filter(fits).map(idOf)[0];
  if (same && namespace && same.namespace !== namespace) {
    return `the chart gives ${same.kind} ${same.name} ${same.namespace ? `the namespace ${same.namespace}` : 'no namespace'}, so leave the namespace out`;
  }
  if (same) return `the chart renders ${same.kind} ${same.name}, so check the other fields`;
  if (hooks.some(fits)) return 'it is a hook, which post-renderers see only from Flux 2.9, by spec.postRenderStrategy';

  const keys = objects.map(idOf);
  const names = keys.filter((key) => !kind || key.kind === kind).map((key) => key.name);
  const meant = name && nearest(name, names);
  if (meant) return `write "${meant}"`;
  if (kind && names.length > 0) return `the chart renders ${kind} ${someOf(names)}`;
  const named = keys.filter((key) => key.name === name);
  const shown = (named.length > 0 ? named : keys).map((key) => `${key.kind} ${key.name}`);
  return `the chart renders ${shown.length > 0 ? someOf(shown) : 'nothing'}`;
}
