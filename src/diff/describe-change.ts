import { withoutSecretData } from '../builder/secrets/secret-data.js';
import { imagesIn, repositoryOfImage } from '../flux/container-images.js';
import { typeOf } from '../model/applied.js';
import type { Build, BuiltObject, Spot } from '../model/build.js';
import type { ClusterChange, ObjectChange, ReleasePlan } from '../model/change.js';
import { MASKED } from '../model/masking.js';
import { describeObject, idOf } from '../model/object-id.js';
import { lossOf } from '../rules/changes/change-deletes-data.js';
import { type FieldChange, ORDER } from '../syntax/field-changes.js';
import { type FieldPath, type Json, type JsonObject, valueAt } from '../syntax/json.js';
import { append } from '../syntax/lists.js';
import type { ChangedField, ChangedImage, ChangedObject, DiffReport, PlannedRelease } from './report.js';
import { repeatsVersion } from './version-labels.js';

// What destroys comes first, then what will not happen although it seems to.
const ACTIONS = ['uninstall', 'install', 'upgrade', 'missed', 'held', 'unknown', 'none'];

/** `fileOf` gives the file that the author edited. */
export function describeChange(change: ClusterChange, fileOf: (spot: Spot) => string): DiffReport {
  const { cluster } = change.after;
  const plans = change.releases.toSorted((one, other) => ACTIONS.indexOf(one.action) - ACTIONS.indexOf(other.action));
  const objects: ChangedObject[] = [];
  let folded = 0;
  for (const one of change.objects) {
    const fields = one.fields.filter((field) => !repeatsVersion(field, one));
    folded += one.fields.length - fields.length;
    const isOnlyFolded = one.fields.length > 0 && fields.length === 0 && one.fate !== 'recreated';
    if (!isOnlyFolded)
      objects.push({ cluster, ...describeObjectChange({ ...one, fields }), loses: lossOf(one, change.objects) });
  }
  return {
    releases: plans.map((plan) => ({ cluster, ...describePlan(plan, fileOf) })),
    objects,
    images: imageChanges(change.objects).map((image) => ({ cluster, ...image })),
    folded,
    unbuilt: [...unbuiltIn(change.before, change.after, 'before'), ...unbuiltIn(change.after, change.before, 'after')],
  };
}

export function joinReports(reports: readonly DiffReport[]): DiffReport {
  return {
    releases: reports.flatMap(({ releases }) => releases),
    objects: reports.flatMap(({ objects }) => objects),
    images: reports.flatMap(({ images }) => images),
    folded: reports.reduce((sum, { folded }) => sum + folded, 0),
    unbuilt: reports.flatMap(({ unbuilt }) => unbuilt),
  };
}

function describePlan(
  { action, reasons, before, after }: ReleasePlan,
  fileOf: (spot: Spot) => string,
): Omit<PlannedRelease, 'cluster'> {
  const { namespace, name } = idOf((after ?? before)?.definition.value);
  return { namespace, name, action, reasons: reasons.map(({ text, at }) => (at ? `${text} (${fileOf(at)})` : text)) };
}

function describeObjectChange({ before, after, fate, fields }: ObjectChange): Omit<ChangedObject, 'cluster'> {
  const object = (after ?? before) as BuiltObject;
  const [old, value] = [before, after].map((side) => side && withoutSecretData(side.value));
  const release = object.rendering && idOf(object.rendering.release.definition.value);
  const describeField = (change: FieldChange): ChangedField => {
    const shown = (whole: JsonObject | undefined, field: FieldPath, raw: Json | undefined): Json | undefined => {
      if (change.name.endsWith(ORDER) && typeof raw === 'string') return raw;
      return raw === undefined || raw === null ? raw : (valueAt(whole, ...field) ?? MASKED);
    };
    return {
      field: change.name,
      before: shown(old, change.fieldBefore, change.before),
      after: shown(value, change.field, change.after),
    };
  };
  return {
    apiVersion: typeOf(object.value).apiVersion,
    ...idOf(value ?? old),
    change: before && after ? 'changed' : after ? 'added' : 'removed',
    fate,
    release: release && `${release.namespace}/${release.name}`,
    fields: fields.map(describeField),
  };
}

function imageChanges(changes: readonly ObjectChange[]): Omit<ChangedImage, 'cluster'>[] {
  const byPair = new Map<string, string[]>();
  for (const change of changes.filter(({ fate }) => fate !== 'waits' && fate !== 'left')) {
    const [old, value] = [change.before, change.after].map((side) => side && withoutSecretData(side.value));
    // Those in a release's values show in what it renders.
    if ((value ?? old)?.kind === 'HelmRelease') continue;
    const gone = new Set(imagesIn(old).filter((image) => !imagesIn(value).includes(image)));
    const come = [...new Set(imagesIn(value).filter((image) => !imagesIn(old).includes(image)))];
    const label = describeObject(value ?? old ?? {});
    for (const image of come) {
      const sameRepository = [...gone].find((other) => repositoryOfImage(other) === repositoryOfImage(image));
      const replaced = sameRepository ?? (gone.size === 1 && come.length === 1 ? [...gone][0] : undefined);
      if (replaced) gone.delete(replaced);
      append(byPair, JSON.stringify({ before: replaced, after: image }), label);
    }
    for (const image of gone) append(byPair, JSON.stringify({ before: image }), label);
  }
  return [...byPair].map(([pair, objects]) => ({
    ...(JSON.parse(pair) as Pick<ChangedImage, 'before' | 'after'>),
    objects,
  }));
}

/** One that neither side builds is among the unchecked, if the change touches it. */
function unbuiltIn({ cluster, kustomizations }: Build, other: Build, side: 'before' | 'after'): string[] {
  const statesThere = new Map(other.kustomizations.map(({ value, state }) => [describeObject(value), state]));
  return kustomizations.flatMap(({ value, state }) => {
    const label = describeObject(value);
    const there = statesThere.get(label);
    const isNews = there === 'built' || (state === 'failed' && there !== 'failed');
    if (state === 'built' || !isNews) return [];
    const verb = state === 'failed' ? 'does not build' : 'cannot be built';
    return `${label} of ${cluster} ${verb} ${side} the change, so its objects are left out`;
  });
}
