import { nameOf } from '../../flux/metadata.js';
import type { BuiltPatch, Origin } from '../../model/build.js';
import type { JsonObject } from '../../syntax/json.js';
import { groupBy } from '../../syntax/lists.js';
import { once } from '../../syntax/memoize.js';
import { manifestOf, surelySelects } from './as-written.js';
import type { Config } from './config.js';
import type { Inputs } from './inputs.js';
import type { Kustomize } from './program.js';
import { mayLoseMarks, patchesOf, readTrace, type WrittenPatch, withProbes } from './trace.js';

export interface Origins {
  /** One for each printed object, in order. */
  readonly origins: readonly Origin[];
  readonly patches: readonly BuiltPatch[];
}

/**
 * Most builds have no finding to place, so kustomize runs a second time only when an origin is read that the manifests
 * do not tell. `printed` are the objects of the first run.
 */
export async function originsOf(
  inputs: Inputs,
  printed: readonly JsonObject[],
  kustomize: Kustomize,
): Promise<Origins> {
  const written = patchesOf(inputs);
  const edit = (config: Config): JsonObject => withProbes(config, written, inputs);
  // A rule cannot wait for the network.
  const fetched = inputs.hasRemote ? await kustomize.build(inputs, edit) : undefined;
  const traced = once(() => {
    const result = fetched ?? kustomize.buildNow(inputs, edit);
    const objects = result ? readTrace(result, written, inputs) : [];
    return objects.length === printed.length ? objects : [];
  });

  const selectsNothing = (patch: WrittenPatch, probe: number): boolean => {
    // Without a target, kustomize itself insists on a match.
    if (!patch.target || mayLoseMarks(written) || surelySelects(patch, inputs)) return false;
    return traced().length > 0 && !traced().some(({ probes }) => probes.has(probe));
  };
  const patches = written.map((patch, probe) => ({
    ...patch,
    selectsNothing: once(() => selectsNothing(patch, probe)),
  }));

  const namesakes = once(() => groupBy(printed, kindAndName));
  const origins = printed.map((object, index): Origin => {
    const isUnique = (): boolean => namesakes().get(kindAndName(object))?.length === 1;
    const file = once(() => (isUnique() ? manifestOf(object, inputs) : undefined) ?? traced()[index]?.file);
    const own = once(() => patches.filter((_, probe) => traced()[index]?.probes.has(probe)));
    return {
      get file() {
        return file();
      },
      get patches() {
        return own();
      },
    };
  });
  return { origins, patches };
}

function kindAndName(object: JsonObject): string {
  return JSON.stringify([object.kind, nameOf(object)]);
}
