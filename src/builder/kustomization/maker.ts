import { kindOf } from '../../flux/kinds.js';
import { asObject } from '../../flux/views/common.js';
import {
  appliersOf,
  type BuiltKustomization,
  type BuiltObject,
  holdsPlaceholder,
  type Place,
  type Unchecked,
} from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { Decoy } from '../../model/variation.js';
import { type FieldPath, type JsonObject, objectAt, valueAt } from '../../syntax/json.js';
import type { Artifact } from '../artifact.js';
import type { Known } from '../cluster/known.js';
import type { Expansion, Maker, Need } from '../cluster/maker.js';
import { type Outline, stoppedOutline } from '../cluster/outline.js';
import type { Root } from '../cluster/root.js';
import { buildPath, inputsOf, type PrintedPath } from '../kustomize/build-path.js';
import { editsOtherwise } from '../kustomize/flux-config.js';
import type { Kustomize } from '../kustomize/program.js';
import { changeFor, mayCopySecrets, withDecoys } from '../secrets/decoy-files.js';
import { withSecretData } from '../secrets/secret-data.js';
import type { Sources } from '../sources.js';
import { CannotCheck, DoesNotBuild, stopOf, WITHHELD } from '../stop.js';
import { finishObjects } from './finish.js';
import { refuseToFollow, sourceOf, unbuilt } from './following.js';
import { mayFindIn } from './may-find.js';
import { namedFilesOf } from './named-files.js';
import { outlineOf } from './outline.js';
import { isFilledElsewhere, variablesOf, variableSourcesOf } from './variables.js';

const OBJECT_NAME = /^[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?$/;
const FAILS_ON_UNKNOWN = 'it does not build with a variable that is unknown; pass its source in --with';
const UNSETTLED = 'it patches its own patches, so Flux goes by another spec each time; keep them from selecting it';

export interface KustomizationOptions {
  readonly kustomize: Kustomize;
  readonly offline: boolean;
  /** For a path in a source. */
  readonly isExcluded: (path: string) => boolean;
}

type Stop = CannotCheck | DoesNotBuild;

/** What kustomize is run on. */
interface Input {
  readonly artifact: Artifact;
  readonly kustomization: JsonObject;
  readonly fluxVersion: string | undefined;
}

/** Builds a Flux Kustomization as kustomize-controller would. */
export class KustomizationMaker implements Maker {
  readonly plural = 'Kustomizations';

  constructor(
    private readonly root: Root,
    private readonly sources: Sources,
    private readonly options: KustomizationOptions,
  ) {}

  takes({ value }: BuiltObject): boolean {
    return kindOf(value) === 'Kustomization';
  }

  needs({ value }: BuiltObject, known: Known): Need[] {
    const variables = variableSourcesOf(value).map((id) => {
      const holder = known.find(id);
      return { id, content: holder && [holder.data, holder.stringData, isFilledElsewhere(holder)] };
    });
    return [...this.sources.needsOf(sourceOf(value), known), ...variables];
  }

  async outline(definition: BuiltObject, known: Known): Promise<Outline> {
    const { value } = definition;
    const artifact = await this.artifactFor(definition, known).catch(stopOf);
    if (artifact instanceof Error) return this.outlineOfStopped(value, artifact, known);
    try {
      // Nothing is run, so a remote base is no reason to stop.
      const inputs = inputsOf({ artifact, kustomization: value, inSpec: () => ({ field: [] }), offline: false });
      return outlineOf(inputs, value, variablesOf(value, { find: (id) => known.find(id) }));
    } catch (error) {
      return this.outlineOfStopped(value, stopOf(error), known);
    }
  }

  async expand(definition: BuiltObject, known: Known): Promise<Expansion> {
    const { value } = definition;
    const artifact = await this.artifactFor(definition, known).catch(stopOf);
    const input =
      artifact instanceof Error ? artifact : { artifact, kustomization: value, fluxVersion: known.fluxVersion };
    const printed = await this.print(definition, input);
    const wayToFiles = (one: BuiltObject, seen: Known): string =>
      JSON.stringify([valueAt(one.value, 'spec', 'path'), this.sources.needsOf(sourceOf(one.value), seen)]);
    const way = wayToFiles(definition, known);

    const vary: Expansion['vary'] = async (varied, seen, variation) => {
      const decoy = variation.of === 'secrets' ? variation.decoy : undefined;
      // Without its source there is nothing to run again, and the reason may quote what has changed.
      const isWithheld = input instanceof Error && wayToFiles(varied, seen) !== way;
      const other = isWithheld
        ? new CannotCheck('variable', WITHHELD)
        : variedInput(input, printed, varied.value, decoy);
      return { ...this.finish(varied, other, await this.print(varied, other), seen, decoy), reads: () => false, vary };
    };
    const reads: Expansion['reads'] = ({ of }) =>
      of === 'secrets' && (hasSecretVariables(value, known) || copiesSecrets(input, printed));
    const finished = this.finish(definition, input, printed, known, undefined);
    const isCurrent: Expansion['isCurrent'] = (now) =>
      finished.isCurrent(now) && (input instanceof Error || !editsOtherwise(value, input.fluxVersion, now.fluxVersion));
    return { ...finished, isCurrent, reads, vary };
  }

  /** A change to its files touches it, though it is not built. */
  private async outlineOfStopped(value: JsonObject, stop: Stop, known: Known): Promise<Outline> {
    const source = sourceOf(value);
    const isOfCheckout = this.sources.isMadeOfCheckout(source, known);
    const isLocal = isOfCheckout || this.sources.isLocal(source, known);
    const artifact = isLocal ? await this.sources.artifactOf(source, known).catch(stopOf) : stop;
    const mayHideFiles = artifact instanceof CannotCheck && isOfCheckout;
    const outline = stoppedOutline({ reason: stop.message, mayHideFiles });
    return artifact instanceof Error ? outline : { ...outline, files: namedFilesOf(value, artifact) };
  }

  /** Rejects with CannotCheck or DoesNotBuild. */
  private async artifactFor(definition: BuiltObject, known: Known): Promise<Artifact> {
    const { value } = definition;
    const isRoot = definition === this.root.definition;
    const ancestors = isRoot ? [] : appliersOf(definition);
    const inSpec = (field: FieldPath): Place => this.placeIn(definition, field);
    if (!isRoot && isRefused(value)) throw new CannotCheck('broken', 'the API server refuses it');
    refuseToFollow(unbuilt(value, definition), { ancestors, inSpec, isExcluded: this.options.isExcluded });
    return this.sources.artifactOf(sourceOf(value), known);
  }

  private async print(definition: BuiltObject, input: Input | Stop): Promise<PrintedPath | Stop> {
    if (input instanceof Error) return input;
    const { kustomize, offline } = this.options;
    const inSpec = (field: FieldPath): Place => this.placeIn(definition, field);
    return buildPath({ ...input, inSpec, offline }, kustomize).catch(stopOf);
  }

  private placeIn(definition: BuiltObject, field: FieldPath): Place {
    const implied = definition === this.root.definition ? this.root.impliedAt : undefined;
    return implied ?? { object: definition, field: ['spec', ...field] };
  }

  private finish(
    definition: BuiltObject,
    input: Input | Stop,
    printed: PrintedPath | Stop,
    known: Known,
    decoy: Decoy | undefined,
  ): Omit<Expansion, 'reads' | 'vary'> {
    const { value } = definition;
    const isRoot = definition === this.root.definition;
    const kustomization = unbuilt(value, isRoot && this.root.impliedAt ? undefined : definition);
    const ended = (change: Partial<BuiltKustomization>, ...unchecked: Unchecked[]): ReturnType<typeof this.finish> => ({
      kustomization: { ...kustomization, ...change },
      objects: [],
      unchecked,
      isCurrent: () => true,
    });
    // The API server refuses such a definition, which a rule reports, so Flux never builds it.
    if (!isRoot && isRefused(value)) return ended({ state: 'failed' });
    if (printed instanceof CannotCheck) return ended({}, { ...idOf(value), ...printed.gap });
    if (printed instanceof DoesNotBuild) {
      const { problem } = printed;
      const failing = problem.object && valueAt(problem.object.value, ...problem.field);
      const restsOnUnknown = holdsPlaceholder(failing);
      const mayFind = input instanceof Error ? undefined : mayFindIn(input.artifact, problem);
      return restsOnUnknown
        ? ended({}, { ...idOf(value), cause: 'variable', reason: FAILS_ON_UNKNOWN })
        : ended({ state: 'failed', problem, mayFind });
    }

    const { failsOnUndefined } = known.fluxSetup;
    const finishBy = (spec: JsonObject): ReturnType<typeof finishObjects> => {
      const variables = variablesOf(spec, { find: (id) => known.find(id), decoy });
      return finishObjects(printed.objects, kustomization, variables, failsOnUndefined);
    };
    // Bootstrap's root applies its own definition, and so fills in the variables within its variables.
    const ownAmong = (all: readonly BuiltObject[]): BuiltObject | undefined =>
      isRoot ? all.find((object) => this.takes(object) && hasSameId(object.value, value)) : undefined;
    const first = finishBy(value);
    const applied = ownAmong(first.objects)?.value;
    const isNested = JSON.stringify(objectAt(value, 'spec', 'postBuild', 'substitute') ?? {}).includes('${');
    const { objects, unchecked } = applied && isNested ? finishBy(applied) : first;
    const own = ownAmong(objects);
    const { gap, ...facts } = printed;
    const state = facts.leftOut.length > 0 ? 'unchecked' : 'built';
    Object.assign(kustomization, facts, { state, objects }, own && { definition: own });
    if (gap) unchecked.push({ ...idOf(value), cause: 'offline', reason: gap });
    const usesUndefined = objects.some(({ substitution }) =>
      substitution?.uses.some(({ state }) => state === 'undefined'),
    );
    if (isRoot && this.root.isUnsettled) unchecked.push({ ...idOf(value), cause: 'unsupported', reason: UNSETTLED });
    const isCurrent: Expansion['isCurrent'] = (now) =>
      !usesUndefined || now.fluxSetup.failsOnUndefined === failsOnUndefined;
    return { kustomization, objects, unchecked, isCurrent };
  }
}

function isRefused(kustomization: JsonObject): boolean {
  const { namespace, name = '' } = asObject(kustomization).metadata;
  return !namespace || !OBJECT_NAME.test(name);
}

function hasSameId(one: JsonObject, other: JsonObject): boolean {
  return formatId(idOf(one)) === formatId(idOf(other));
}

function hasSecretVariables(kustomization: JsonObject, known: Known): boolean {
  const { byName } = variablesOf(kustomization, { find: (id) => known.find(id) });
  return [...byName.values()].some(({ isSecret, value }) => isSecret && value);
}

function copiesSecrets(input: Input | Stop, printed: PrintedPath | Stop): boolean {
  if (input instanceof Error) return false;
  const varied = variedInput(input, printed, input.kustomization, 'similar');
  if (varied instanceof Error) return false;
  return (
    varied.artifact !== input.artifact || JSON.stringify(varied.kustomization) !== JSON.stringify(input.kustomization)
  );
}

/** A build that has worked keeps its folders, whatever their names have become. */
function variedInput(
  input: Input | Stop,
  printed: PrintedPath | Stop,
  varied: JsonObject,
  decoy?: Decoy,
): Input | Stop {
  if (input instanceof Error) return input;
  if (printed instanceof Error) return { ...input, kustomization: varied };
  const { path, components } = objectAt(input.kustomization, 'spec') ?? {};
  const spec = { ...objectAt(varied, 'spec'), ...(path !== undefined && { path }), ...(components && { components }) };
  const kustomization = { ...varied, spec };
  if (!decoy || !mayCopySecrets(printed.files)) return { ...input, kustomization };
  return {
    ...input,
    artifact: withDecoys(input.artifact, printed.files, decoy) ?? input.artifact,
    kustomization: withSecretData(kustomization, changeFor(decoy)),
  };
}
