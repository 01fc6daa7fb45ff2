import { namespaceOf } from '../../flux/metadata.js';
import { isResourceSet } from '../../flux/resource-set.js';
import { isApplied, isRemote } from '../../model/applied.js';
import { appliersOf, type BuiltKustomization, type BuiltObject } from '../../model/build.js';
import { describeId, idOf, type ObjectId } from '../../model/object-id.js';
import type { Gap } from '../../syntax/cannot-check.js';
import type { Known } from '../cluster/known.js';
import type { Expansion, Maker, Need } from '../cluster/maker.js';
import { type Outline, stoppedOutline } from '../cluster/outline.js';
import type { Helm } from '../helm/program.js';
import { MAX_DEPTH, unbuilt } from '../kustomization/following.js';
import { CannotCheck, stopOf } from '../stop.js';
import { chosenAmong, copiedFrom, finishObject, originalOf } from './finish.js';
import { inputsOf, providerNeedsOf } from './inputs.js';
import { outlineOf } from './outline.js';
import { render } from './render.js';
import { templatesOf } from './templates.js';

/** Expands a ResourceSet as flux-operator's manual says. */
export class ResourceSetMaker implements Maker {
  readonly plural = 'ResourceSets';
  /** What each copies from, which only its expansion tells. */
  private readonly originals = new WeakMap<BuiltObject, readonly ObjectId[]>();

  constructor(private readonly helm: Helm) {}

  takes(object: BuiltObject): boolean {
    return isResourceSet(object.value) && isApplied(object) && object.value.sops === undefined;
  }

  needs(definition: BuiltObject, known: Known): Need[] {
    const copies = (this.originals.get(definition) ?? []).map((id) => ({ id, content: copiedFrom(id, known) }));
    return [...providerNeedsOf(definition.value, known), ...copies];
  }

  outline(definition: BuiltObject, known: Known): Promise<Outline> {
    try {
      return Promise.resolve(outlineOf(definition.value, inputsOf(definition, known)));
    } catch (error) {
      return Promise.resolve(stoppedOutline({ reason: stopOf(error).message, mayHideFiles: false }));
    }
  }

  async expand(definition: BuiltObject, known: Known): Promise<Expansion> {
    const set = unbuilt(definition.value, definition);
    const gaps = await this.fill(set, definition, known).catch((error: unknown) => {
      const stop = stopOf(error);
      if (stop instanceof CannotCheck) return [stop.gap];
      Object.assign(set, { state: 'failed', problem: stop.problem });
      return [];
    });
    return {
      kustomization: set,
      objects: set.objects,
      unchecked: gaps.map((gap) => ({ ...idOf(definition.value), ...gap })),
      isCurrent: () => true,
      // A Secret's data reaches it only through its definition and its needs.
      reads: () => false,
      vary: (varied, seen) => this.expand(varied, seen),
    };
  }

  /** Gives `set` its objects, and tells what is unknown of them. Rejects with CannotCheck or DoesNotBuild. */
  private async fill(set: BuiltKustomization, definition: BuiltObject, known: Known): Promise<Gap[]> {
    refuseToFollow(definition);
    const { sets, gaps } = inputsOf(definition, known);
    const chosen = chosenAmong(await render(templatesOf(definition), sets, this.helm));
    const objects = chosen.map((rendered) => finishObject(rendered, set, known));
    Object.assign(set, { state: gaps.length > 0 ? 'unchecked' : 'built', objects });

    const originals = chosen.flatMap(({ value }) => originalOf(value) ?? []);
    this.originals.set(definition, originals);
    const unknown = new Set(originals.filter((id) => !copiedFrom(id, known)).map(describeId));
    const copies = [...unknown].map((one) => `it copies ${one}, whose data is unknown; pass that in --with`);
    return [...gaps, ...copies].map((reason) => ({ cause: 'inputs', reason }));
  }
}

function refuseToFollow(definition: BuiltObject): void {
  if (namespaceOf(definition.value) === '') throw new CannotCheck('broken', 'it has no namespace');
  if (appliersOf(definition).length > MAX_DEPTH)
    throw new CannotCheck('limit', `it lies more than ${MAX_DEPTH} levels deep`);
  if (isRemote(definition))
    throw new CannotCheck(
      'elsewhere',
      "it is applied to another cluster, whose operator expands it; check that cluster's entry",
    );
}
