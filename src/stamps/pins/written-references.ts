import { asObject } from '../../flux/views/common.js';
import { Draft } from '../../model/draft.js';
import { type JsonObject, listAt, objectAt } from '../../syntax/json.js';
import { type Pin, pinStateOf, pointAt, referencesOf, wantsPin } from './pins.js';
import { stemOf } from './snapshot.js';

/**
 * The release with the sources in `valuesFrom` that its author named. A snapshot's name that is not its own pin may
 * be another release's copy, so the source behind that name is listed too.
 */
export function withSources(release: JsonObject): JsonObject {
  const draft = new Draft(release);
  if (wantsPin(release)) draft.apply(pointAt(referencesOf(release, pinsOf(release)), []));

  const behind = referencesOf(draft.object, []).flatMap(({ field, source }) => {
    const name = stemOf(source);
    return name ? { ...objectAt(draft.object, ...field.slice(0, -1)), name } : [];
  });
  if (behind.length === 0) return draft.object;
  const valuesFrom = [...listAt(draft.object, 'spec', 'valuesFrom'), ...behind];
  return { ...draft.object, spec: { ...asObject(draft.object).spec, valuesFrom } };
}

/** Where the state is lost, the names tell. */
function pinsOf(release: JsonObject): readonly Pin[] {
  const byName = (): Pin[] =>
    referencesOf(release, []).map(({ kind, source: name }) => ({ kind, source: stemOf(name) ?? name, snapshot: name }));
  return pinStateOf(release)?.pins ?? byName();
}
