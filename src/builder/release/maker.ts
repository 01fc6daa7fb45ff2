import { isDeepStrictEqual } from 'node:util';
import { kindOf } from '../../flux/kinds.js';
import { namespaceOf } from '../../flux/metadata.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { isApplied, isRemote, typeOf } from '../../model/applied.js';
import { type BuiltObject, holdsPlaceholder, releasesAbove, type Unchecked } from '../../model/build.js';
import { idOf } from '../../model/object-id.js';
import type { BuiltRelease } from '../../model/release.js';
import type { Variation } from '../../model/variation.js';
import { valueAt } from '../../syntax/json.js';
import { keyIn, referencesOf, sourceOf } from '../charts/chart-references.js';
import { ChartFinder, type FoundChart } from '../charts/find-chart.js';
import type { Known } from '../cluster/known.js';
import type { Expansion, Maker, Need } from '../cluster/maker.js';
import type { Outline } from '../cluster/outline.js';
import { helmInFlux } from '../helm/version.js';
import { isFilledElsewhere } from '../kustomization/variables.js';
import type { Sources } from '../sources.js';
import { CannotCheck, renderStopOf, WITHHELD } from '../stop.js';
import { finishRelease } from './finish.js';
import type { ReleaseOptions } from './job.js';
import { remarkOn } from './other-helm.js';
import { followsCommits, outlineOf } from './outline.js';
import { type Draft, renderRelease, type RenderRequest, untouchedRelease } from './render.js';

// A chart may render a HelmRelease of itself.
const MAX_DEPTH = 10;
const TEMPLATED_GROUP = /\bgroup["']?:[^\n{]{0,200}\{\{/;

/** Renders a HelmRelease as helm-controller would. */
export class ReleaseMaker implements Maker {
  readonly plural = 'releases';

  constructor(
    private readonly sources: Sources,
    private readonly options: ReleaseOptions,
  ) {}

  /** The API server refuses one without a namespace. */
  takes(object: BuiltObject): boolean {
    const { value } = object;
    return (
      kindOf(value) === 'HelmRelease' && namespaceOf(value) !== '' && isApplied(object) && value.sops === undefined
    );
  }

  needs(definition: BuiltObject, known: Known): Need[] {
    const { chartRef, valuesFrom } = asRelease(definition.value).spec;
    const helmCharts = chartRef.kind === 'HelmChart' ? [keyIn(definition.value, chartRef)] : [];
    const source = sourceOf(definition, known);
    const holders = valuesFrom.map(({ kind, name }) => keyIn(definition.value, { kind, name }));
    const dataOf = (id: Need['id']): unknown => {
      const holder = known.find(id);
      return holder && [holder.data, holder.stringData, isFilledElsewhere(holder), known.builtAs(holder)?.ciphertext];
    };
    return [
      ...helmCharts.map((id) => ({ id, content: known.find(id) })),
      ...this.sources.needsOf(source, known),
      // A local source does without its object, but the rules read that where there is one.
      { id: source, content: [known.find(source)] },
      ...holders.map((id) => ({ id, content: dataOf(id) })),
    ];
  }

  outline(definition: BuiltObject, known: Known): Promise<Outline> {
    return outlineOf(definition, known, this.sources);
  }

  /** Whether a render could show a definition of one of these API groups. It could, if the chart is not at hand. */
  async mayDefine(definition: BuiltObject, known: Known, groups: readonly string[]): Promise<boolean> {
    const found = await this.chartOf(definition, known).catch(renderStopOf);
    if (found instanceof Error) return true;
    const contents = [...found.chart.contents.values()];
    const defining = contents.filter((content) => content.includes('CustomResourceDefinition'));
    if (defining.some((content) => TEMPLATED_GROUP.test(content.toString()))) return true;
    return defining.length > 0 && groups.some((group) => contents.some((content) => content.includes(group)));
  }

  /** A release that a change leaves alone. One that any commit upgrades has its chart, for the plan. */
  async untouched(definition: BuiltObject, known: Known): Promise<BuiltRelease> {
    const follows = followsCommits(definition, known, this.sources);
    const found = follows ? await this.chartOf(definition, known).catch(renderStopOf) : undefined;
    return untouchedRelease(definition, known, found instanceof Error ? undefined : found);
  }

  async expand(definition: BuiltObject, known: Known): Promise<Expansion> {
    const found = await this.chartOf(definition, known).catch(renderStopOf);
    const way = wayToChart(definition, known);
    const real = await renderRelease({ ...this.options, definition, found, known });
    const { action, chart: facts } = real;

    const vary: Expansion['vary'] = async (varied, seen, variation) => {
      // Without its chart there is nothing to run again, and the reason may quote what has changed.
      const isWithheld = found instanceof Error && wayToChart(varied, seen) !== way;
      const chart = isWithheld ? new CannotCheck('variable', WITHHELD) : handedOver(found, definition, varied);
      // A made-up name is not the base's.
      const actionOf = action && (() => action);
      const request = { ...this.options, actionOf, definition: varied, found: chart, known: seen };
      return { ...finish(await renderRelease(request, { variation, real }), seen), reads: () => false, vary };
    };
    const expansion = finish(real, known);
    // The base is built bit by bit too.
    const hasSameAction = (): boolean => !action || action === this.options.actionOf?.(definition, facts?.name ?? '');
    const isCurrent = (now: Known): boolean => expansion.isCurrent(now) && hasSameAction();
    return { ...expansion, isCurrent, reads: (variation) => reads(expansion.release, variation), vary };
  }

  /** What holds for all of a cluster's releases, and so is said once. */
  async remarksOn(releases: readonly BuiltRelease[], { fluxVersion }: Known): Promise<Unchecked[]> {
    const own = releases.some(({ chart }) => chart) && (await this.options.helm.version().catch(renderStopOf));
    if (!own || own instanceof Error) return [];
    const remark = remarkOn({ own, flux: helmInFlux(fluxVersion) }, fluxVersion);
    return remark ? [remark] : [];
  }

  /** Rejects with CannotCheck or DoesNotRender. */
  private async chartOf(definition: BuiltObject, known: Known): Promise<FoundChart> {
    if (releasesAbove(definition).length >= MAX_DEPTH)
      throw new CannotCheck('limit', `it lies more than ${MAX_DEPTH} charts deep`);
    if (isRemote(definition)) {
      throw new CannotCheck(
        'elsewhere',
        "it is applied to another cluster, whose Flux renders it; check that cluster's entry",
      );
    }
    return new ChartFinder(known, this.sources, this.options.charts).find(definition);
  }
}

/** All that decides which chart it gets. */
function wayToChart(definition: BuiltObject, known: Known): string {
  const own = ['chart', 'chartRef'].map((key) => valueAt(definition.value, 'spec', key));
  const specs = referencesOf(definition, known).map(({ spec }) => spec);
  return JSON.stringify([namespaceOf(definition.value), own, specs]);
}

/** The same chart, for the release as it has become. */
function handedOver(found: RenderRequest['found'], from: BuiltObject, to: BuiltObject): RenderRequest['found'] {
  if (found instanceof Error || found.facts.owner !== from.value) return found;
  return { ...found, facts: { ...found.facts, owner: to.value } };
}

function finish(draft: Draft, known: Known): Omit<Expansion, 'reads' | 'vary'> & { release: BuiltRelease } {
  const { types, fluxVersion } = known;
  const { gates } = known.fluxSetup;
  const release = finishRelease(draft, known);
  const { definition, objects } = release;
  const kinds = objects.map(({ value }) => typeOf(value));
  const scopes = kinds.map((type) => types.isNamespaced(type));
  const { apis } = draft;
  return {
    release,
    objects,
    unchecked: release.unchecked.map((gap) => ({ ...idOf(definition.value), ...gap })),
    lackedGroups: async () => (!apis?.lacked.length || (await draft.ignoresLacked?.()) ? [] : apis.lacked),
    isCurrent: (now) =>
      now.fluxVersion === fluxVersion &&
      isDeepStrictEqual(now.fluxSetup.gates, gates) &&
      (apis?.isCurrent(now.types) ?? true) &&
      kinds.every((type, at) => now.types.isNamespaced(type) === scopes[at]),
  };
}

function reads({ values, mayVary, trials }: BuiltRelease, variation: Variation): boolean {
  switch (variation.of) {
    case 'secrets':
      return values.layers.some(({ isSecret }) => isSecret);
    case 'chance':
      return mayVary;
    case 'variable':
      return holdsPlaceholder(values.composed);
    case 'kube-version':
    case 'helm-version':
      return trials().some(({ of }) => of === variation.of);
  }
}
