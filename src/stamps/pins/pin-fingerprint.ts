import { asObject } from '../../flux/views/common.js';
import type { ClusterView } from '../../model/cluster-view.js';
import { Draft } from '../../model/draft.js';
import { shortHash } from '../../syntax/digest.js';
import { type FieldPath, type JsonObject, valueAt } from '../../syntax/json.js';
import { fieldsAtDefault } from '../../syntax/schema-defaults.js';
import { fillSlots, MASK } from '../images/image-slots.js';
import { type Pin, type PinState, pointAt, referencesOf } from './pins.js';

// Every combination is hashed. Flux's CRD has two defaults that most releases get.
const MAX_DEFAULTS = 7;

/** Of the spec without `suspend` and the fields that fluxgate sets, going by `annotated`'s annotations. */
export function fingerprintOf(release: JsonObject, known: readonly Pin[], annotated = release): string {
  const draft = new Draft({ ...release, metadata: annotated.metadata });
  draft.apply(pointAt(referencesOf(release, known), []));
  fillSlots('HelmRelease', draft, () => MASK);
  return shortHash({ ...asObject(draft.object).spec, suspend: undefined });
}

/** For a release that lacks its recorded fingerprint: whether the CRD's new defaults are all that differs. */
export async function onlyGainedDefaults(
  release: JsonObject,
  recorded: PinState,
  known: readonly Pin[],
  cluster: ClusterView,
): Promise<boolean> {
  const schema = await cluster.schemaOf?.(recorded.apiVersion, 'HelmRelease');
  const byDefault = fieldsAtDefault(release.spec, valueAt(schema, 'properties', 'spec'), ['spec']);
  // An author may have written the default in one entry of a list. In long lists, all entries are tried together.
  const single = byDefault.flat().map((field) => [field]);
  const candidates = single.length <= MAX_DEFAULTS ? single : byDefault.slice(0, MAX_DEFAULTS);
  return combinationsOf(candidates).some((fields) => {
    const draft = new Draft(release);
    for (const field of fields) draft.set(field, undefined);
    return fingerprintOf(draft.object, known) === recorded.spec;
  });
}

function combinationsOf(groups: readonly FieldPath[][]): FieldPath[][] {
  const combinations: FieldPath[][] = [[]];
  for (const group of groups) combinations.push(...combinations.map((others) => [...others, ...group]));
  return combinations;
}
