import { kindOf } from '../../flux/kinds.js';
import { namespaceOf } from '../../flux/metadata.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { KnownApi } from '../../model/api.js';
import { isApplied, isRemote } from '../../model/applied.js';
import { type BuiltObject, releasesAbove } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import type { BuiltRelease } from '../../model/release.js';
import type { JsonObject } from '../../syntax/json.js';
import { sourceOf, type KnownCluster } from '../charts/chart-references.js';
import { ChartFinder } from '../charts/find-chart.js';
import { AddedTypes } from '../helm/api-list.js';
import { finishRelease } from './finish.js';
import { Renderer, type RenderOptions } from './render.js';
import { composeValues } from './values.js';

// A chart may render a HelmRelease of itself.
const MAX_DEPTH = 10;
const MAX_RELEASES = 10_000;

export interface ReleasesOptions extends RenderOptions {
  readonly listed: KnownApi['listed'];
  /** Definitions from `--with` are among them. */
  readonly outside: readonly JsonObject[];
  readonly onRendered: () => void;
}

interface Entry {
  readonly definition: BuiltObject;
  /** What the cluster was known to hold for it at its last render. */
  seen?: string;
  release?: BuiltRelease;
}

/** One cluster's HelmReleases. A chart may bring what another needs, so a release is rendered again when that comes. */
export class Releases {
  private readonly entries = new Map<string, Entry>();
  private readonly types: AddedTypes;
  private readonly renderer: Renderer;

  constructor(
    private readonly cluster: KnownCluster,
    private readonly options: ReleasesOptions,
  ) {
    this.types = new AddedTypes(options.listed, options.fluxVersion);
    this.renderer = new Renderer(new ChartFinder(cluster, options.charts), this.types, options);
    for (const value of options.outside) this.types.learn(value);
  }

  get all(): BuiltRelease[] {
    return [...this.entries.values()].flatMap(({ release }) => release ?? []);
  }

  get size(): number {
    return this.entries.size;
  }

  /** Takes any finished object. Returns why a HelmRelease is not followed. */
  add(object: BuiltObject): string | undefined {
    if (!isRemote(object)) this.types.learn(object.value);
    const id = formatId(idOf(object.value));
    // The API server refuses one without a namespace, and a second definition is for the rules to report.
    const isNew = kindOf(object.value) === 'HelmRelease' && namespaceOf(object.value) !== '' && !this.entries.has(id);
    if (!isNew || !isApplied(object) || object.value.sops !== undefined) return undefined;
    if (releasesAbove(object).length >= MAX_DEPTH) return `it lies more than ${MAX_DEPTH} charts deep`;
    if (this.entries.size >= MAX_RELEASES) return `the cluster has more than ${MAX_RELEASES} releases`;
    this.entries.set(id, { definition: object });
    return undefined;
  }

  /** Renders those that are new or have gained an input. Undefined when there are none. */
  async renderDue(): Promise<BuiltObject[] | undefined> {
    const due = [...this.entries.values()].filter((entry) => entry.seen !== this.inputsOf(entry.definition));
    if (due.length === 0) return undefined;
    const drafts = await Promise.all(
      due.map(async (entry) => {
        const draft = await this.renderer.render(entry.definition, composeValues(entry.definition, this.cluster));
        if (!entry.release) this.options.onRendered();
        entry.seen = this.inputsOf(entry.definition);
        return { entry, draft };
      }),
    );
    for (const { draft } of drafts) {
      if (asRelease(draft.definition.value).spec.kubeConfig) continue;
      for (const { value } of draft.manifests) this.types.learn(value);
    }
    for (const { entry, draft } of drafts) entry.release = finishRelease(draft, this.types);
    return due.flatMap(({ release }) => release?.objects ?? []);
  }

  // Nothing is ever taken out of what is known, so the rounds come to an end.
  private inputsOf(definition: BuiltObject): string {
    const namespace = namespaceOf(definition.value);
    const source = sourceOf(definition, this.cluster);
    const holders = asRelease(definition.value).spec.valuesFrom.map(({ kind = '', name = '' }) => ({
      kind,
      name,
      namespace,
    }));
    const found = holders.map((key) => this.cluster.find(key) !== undefined);
    const hasSource = [false, true].map((whole) => this.cluster.sources.isKnown(source, { whole }));
    return JSON.stringify([source, hasSource, found, this.renderer.apisOf(definition)]);
  }
}
