import { kindOf } from '../flux/kinds.js';
import { map, shape } from '../flux/view.js';
import {
  type BuildProblem,
  type BuiltKustomization,
  type BuiltObject,
  holdsPlaceholder,
  type Place,
  type Unchecked,
} from '../model/build.js';
import { formatId, idOf, type ObjectId } from '../model/object-id.js';
import { type FieldPath, type JsonObject, valueAt } from '../syntax/json.js';
import { decrypted, finishObjects } from './finish.js';
import { refuseToFollow, sourceOf } from './following.js';
import { buildPath, type PrintedPath } from './kustomize/build-path.js';
import { ObjectIndex } from './object-index.js';
import { Releases, type ReleasesOptions } from './release/releases.js';
import { Sources, type SourceSupply } from './sources.js';
import { CannotCheck, DoesNotBuild } from './stop.js';
import { variablesOf, variableSourcesOf } from './substitution.js';

// Real trees have a few hundred.
const MAX_KUSTOMIZATIONS = 10_000;

const OBJECT_NAME = /^[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?$/;

const asSpec = shape({ kubeConfig: map }).view;

export interface TreeOptions extends Omit<ReleasesOptions, 'onRendered'> {
  readonly supply: SourceSupply;
  readonly offline: boolean;
  /** From `--kubeconfig`. Git comes first, since a change to it is what is under review. */
  readonly live: readonly JsonObject[];
  /** For a path in a source. */
  readonly isExcluded: (path: string) => boolean;
  readonly onProgress: (done: number, known: number) => void;
}

export interface Root {
  readonly value: JsonObject;
  readonly definition: BuiltObject | undefined;
  /** Where a fault in the spec is reported if there is no definition. */
  readonly entry: Place;
  /** What the entry holds, so that the root can use a source and variables that it applies itself. */
  readonly objects: readonly JsonObject[];
}

type Writable<Of> = { -readonly [Key in keyof Of]: Of[Key] };

/** A Kustomization on its way: waiting for its source, then printed by kustomize, then finished. */
interface Node {
  readonly built: Writable<BuiltKustomization>;
  /** The Kustomizations that lead to it, the root first. */
  readonly ancestors: readonly Node[];
  printed?: PrintedPath;
  hasRun: boolean;
}

/** Follows Flux Kustomizations and HelmReleases from a root to the end. */
export class KustomizationTree {
  readonly unchecked: Unchecked[] = [];
  readonly releases: Releases;
  private readonly builtObjects = new Map<JsonObject, BuiltObject>();
  private readonly nodes = new Map<string, Node>();
  private readonly finished = new ObjectIndex();
  /** Objects before substitution, for a Kustomization whose variables nothing else will bring. */
  private readonly unfinished = new ObjectIndex();
  private readonly live = new ObjectIndex();
  private readonly sources: Sources;
  private waiting: Node[] = [];
  private done = 0;

  constructor(
    private readonly root: Root,
    private readonly options: TreeOptions,
  ) {
    this.sources = new Sources(options.supply, this.finished, sourceOf(root.value));
    const surroundings = {
      sources: this.sources,
      given: options.supply.given,
      find: (key: ObjectId) => this.finished.get(key) ?? this.live.get(key),
      builtAs: (value: JsonObject) => this.builtObjects.get(value),
    };
    this.releases = new Releases(surroundings, { ...options, onRendered: () => this.count() });
    // The user's word comes first, which is how a decrypted copy takes an encrypted Secret's place.
    for (const value of options.outside) this.finished.add(value);
    for (const value of options.live) this.live.add(value);
    for (const value of root.objects) {
      const isSource = idOf(value).kind === 'GitRepository' && !JSON.stringify(value).includes('${');
      if (isSource) this.finished.add(value);
    }
    this.waiting.push(this.add(root.value, root.definition, []));
  }

  /** Without `renders`, it stops at the HelmReleases, and a later call goes on from there. */
  async build({ renders }: { renders: boolean }): Promise<BuiltKustomization[]> {
    do {
      while (this.waiting.length > 0) {
        // A chart may bring the source that the rest wait for.
        if (this.isStuck() && !renders) return this.kustomizations();
        if (this.isStuck() && (await this.renderReleases())) continue;
        await Promise.all(this.runnable().map((node) => this.run(node)));
        const ready = this.finishable();
        this.waiting = this.waiting.filter((node) => !ready.has(node));
        for (const node of ready) this.finish(node);
      }
    } while (renders && (await this.renderReleases()));
    return this.kustomizations();
  }

  private kustomizations(): BuiltKustomization[] {
    return [...this.nodes.values()].map(({ built }) => built);
  }

  private isStuck(): boolean {
    return this.waiting.every(
      ({ built, hasRun }) => !hasRun && !this.sources.isKnown(sourceOf(built.value), { whole: false }),
    );
  }

  /** False when there was nothing to render. */
  private async renderReleases(): Promise<boolean> {
    const objects = await this.releases.renderDue();
    for (const object of objects ?? []) this.take(object);
    return objects !== undefined;
  }

  private count(): void {
    this.done += 1;
    this.options.onProgress(this.done, this.nodes.size + this.releases.size);
  }

  private add(value: JsonObject, definition: BuiltObject | undefined, ancestors: readonly Node[]): Node {
    const nothing = { problem: undefined, objects: [], patches: [], folders: [], files: [] };
    const node: Node = { built: { value, definition, state: 'unchecked', ...nothing }, ancestors, hasRun: false };
    this.nodes.set(formatId(idOf(value)), node);
    return node;
  }

  /** A source may be defined by any other Kustomization, so one that is missing is waited for while anything moves. */
  private runnable(): Node[] {
    const unrun = this.waiting.filter(({ hasRun }) => !hasRun);
    const withSource = (whole: boolean): Node[] =>
      unrun.filter(({ built }) => this.sources.isKnown(sourceOf(built.value), { whole }));
    const complete = withSource(true);
    if (complete.length > 0 || unrun.length < this.waiting.length) return complete;
    const lackingIncludes = withSource(false);
    return lackingIncludes.length > 0 ? lackingIncludes : unrun;
  }

  /** The same holds for variables. When none is ready, those go first that may define what the others wait for. */
  private finishable(): Set<Node> {
    const run = this.waiting.filter(({ hasRun }) => hasRun);
    const hasVariables = ({ built, printed }: Node): boolean =>
      !printed || variableSourcesOf(built.value).every((source) => this.finished.get(source));
    const definesMore = ({ printed }: Node): boolean =>
      printed?.objects.some(({ value }) => kindOf(value) === 'Kustomization' || value.kind === 'GitRepository') ??
      false;
    const ready = run.filter(hasVariables);
    if (ready.length > 0) return new Set(ready);

    const awaited = new Set(run.flatMap(({ built }) => variableSourcesOf(built.value).map(formatId)));
    const bringsVariables = ({ printed }: Node): boolean =>
      printed?.objects.some(({ value }) => awaited.has(formatId(idOf(value)))) ?? false;
    return new Set([run.filter(bringsVariables), run.filter(definesMore)].find((nodes) => nodes.length > 0) ?? run);
  }

  private async run(node: Node): Promise<void> {
    const { kustomize, offline, isExcluded } = this.options;
    const { value, definition } = node.built;
    const inSpec = (field: FieldPath): Place =>
      definition ? { object: definition, field: ['spec', ...field] } : this.root.entry;
    try {
      refuseToFollow(node.built, { ancestors: node.ancestors.map(({ built }) => built), inSpec, isExcluded });
      const artifact = await this.sources.artifactOf(sourceOf(value));
      node.printed = await buildPath({ artifact, kustomization: value, inSpec, offline }, kustomize);
      for (const object of node.printed.objects) this.unfinished.add(decrypted(object, value).value);
    } catch (error) {
      if (error instanceof DoesNotBuild) this.fail(node, error.problem);
      else if (error instanceof CannotCheck) this.unchecked.push({ ...idOf(value), reason: error.message });
      else throw error;
    }
    node.hasRun = true;
    this.count();
  }

  private fail({ built }: Node, problem: BuildProblem): void {
    const restsOnUnknown =
      problem.cause === 'build-failed' &&
      holdsPlaceholder(problem.object && valueAt(problem.object.value, ...problem.field));
    if (restsOnUnknown) {
      this.unchecked.push({
        ...idOf(built.value),
        reason: 'it does not build with a variable that is unknown; pass its source in --with',
      });
      return;
    }
    built.state = 'failed';
    built.problem = problem;
  }

  private finish(node: Node): void {
    const { built, printed } = node;
    if (!printed) return;
    const variables = variablesOf(built.value, {
      find: (kind, namespace, name) =>
        [this.finished, this.unfinished, this.live].map((index) => index.get({ kind, namespace, name })).find(Boolean),
      inheritedSecrets: node.ancestors
        .concat(node)
        .flatMap(({ built }) => built.definition?.substitution?.secrets ?? []),
    });
    const { objects, unchecked } = finishObjects(printed.objects, built, variables, this.options.fluxVersion);
    this.unchecked.push(...unchecked);
    Object.assign(built, printed, { state: 'built', objects });
    node.printed = undefined;

    for (const object of objects) this.take(object);
  }

  /** Makes a finished object known to the rest of the build, and follows it if it is one of Flux's. */
  private take(object: BuiltObject): void {
    const { value, applier, rendering } = object;
    const key = idOf(value);
    const isElsewhere = asSpec((rendering?.release.definition ?? applier).value.spec).kubeConfig !== undefined;
    if (!isElsewhere) this.finished.add(value);
    this.builtObjects.set(value, object);
    const reason = this.releases.add(object);
    if (reason) this.unchecked.push({ ...key, reason });
    const node = this.nodes.get(formatId(idOf(applier.value)));
    if (node && kindOf(value) === 'Kustomization') this.follow(object, node);
  }

  private follow(definition: BuiltObject, applier: Node): void {
    const key = idOf(definition.value);
    const known = this.nodes.get(formatId(key));
    // The root applies its own definition. Any other second definition is for the rules to report.
    if (known === applier && applier.ancestors.length === 0) applier.built.definition = definition;
    if (known) return;
    if (this.nodes.size >= MAX_KUSTOMIZATIONS) {
      this.unchecked.push({ ...key, reason: `the cluster has more than ${MAX_KUSTOMIZATIONS} Kustomizations` });
      return;
    }
    const node = this.add(definition.value, definition, [...applier.ancestors, applier]);
    // The API server refuses such a definition, which a rule reports, so Flux never builds it.
    if (key.namespace === '' || !OBJECT_NAME.test(key.name)) node.built.state = 'failed';
    else this.waiting.push(node);
  }
}
