import { splitApiVersion } from '../../flux/kinds.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { BuiltObject, RepositoryFile } from '../../model/build.js';
import { type Doubt, RENDER_DOUBTS } from '../../model/doubt.js';
import type { BuiltRelease, ReleaseFault, ReleaseValues } from '../../model/release.js';
import type { Variation } from '../../model/variation.js';
import type { Gap, GapCause } from '../../syntax/cannot-check.js';
import { once, oncePerKey } from '../../syntax/memoize.js';
import { readingOf } from '../charts/chart-reading.js';
import { referencesOf } from '../charts/chart-references.js';
import type { ChartSupply } from '../charts/chart-supply.js';
import type { FoundChart } from '../charts/find-chart.js';
import { type LocalSchemas, localSchemas, OWN_URL } from '../charts/schema-references.js';
import type { Known } from '../cluster/known.js';
import type { AddedTypes } from '../helm/api-list.js';
import { documentsIn } from '../helm/documents.js';
import { CannotCheck, DoesNotRender, renderStopOf } from '../stop.js';
import { tellsActionsApart } from './action.js';
import { withCarriedOver } from './carried-over.js';
import { lackedFunction } from './chart-failure.js';
import { doubtAboutFailure } from './failure-doubt.js';
import { type Manifests, manifestsOf } from './hooks.js';
import { ignoredValues } from './ignored-values.js';
import { apiListFor, type HelmAction, jobFor, type ReleaseOptions, type RenderJob } from './job.js';
import { printsTheSameWithAllApis, runHelm, unlistedApis, WITHOUT_SCHEMA } from './run-helm.js';
import { trialsOf, underTrial } from './trials.js';
import { untriedDoubtAbout } from './untried-doubt.js';
import { type ComposedValues, composeValues, type ValuesFailure } from './values.js';

/** A release before the scope of its kinds is known. */
export interface Draft extends Omit<BuiltRelease, 'objects'> {
  readonly manifests: Manifests['objects'];
  readonly doubtAbout: (template: string) => Doubt | undefined;
  readonly fileOf: (template: string) => RepositoryFile | undefined;
  /** Why its values were not held against the chart's schema. It is among `unchecked`. */
  readonly withoutSchema?: string;
  /** What it was rendered for, where a base tells. */
  readonly action?: HelmAction;
  /** For a chart that reads the cluster's API list, which grows when another chart brings a definition. */
  readonly apis?: { readonly lacked: readonly string[]; isCurrent(types: AddedTypes): boolean };
  /** Whether it prints the same in a cluster that has the lacked APIs. That takes one more render. */
  readonly ignoresLacked?: () => Promise<boolean>;
}

export interface RenderRequest extends ReleaseOptions {
  readonly definition: BuiltObject;
  readonly found: FoundChart | CannotCheck | DoesNotRender;
  readonly known: Known;
}

/** A render with one input changed. */
interface Varied {
  readonly variation: Variation;
  readonly real: Draft;
}

const NOTHING = {
  state: 'unchecked',
  chart: undefined,
  unchecked: [],
  faults: [],
  ignored: [],
  manifests: [],
  mayVary: false,
  trials: () => [],
  doubtAbout: () => undefined,
  fileOf: () => undefined,
} satisfies Partial<Draft>;

const NO_VALUES: ReleaseValues = { composed: {}, layers: [], unknown: [], isOpen: false };

const localized = oncePerKey<Promise<LocalSchemas>>();

export async function renderRelease(request: RenderRequest, varied?: Varied): Promise<Draft> {
  const { definition, found, known } = request;
  const own = composeValues(definition, known, varied?.variation.of === 'secrets' ? varied.variation.decoy : undefined);
  let draft: Draft = { ...NOTHING, definition, values: own, references: referencesOf(definition, known) };
  try {
    if (found instanceof Error) throw found;
    const values: ComposedValues = { ...own, layers: [...found.layers, ...own.layers] };
    draft = { ...draft, values, chart: found.facts };
    if (own.failure) throw uncomposed(definition, own.failure);
    const inputs = withCarriedOver({ definition, found, values }, known.standing?.carriedOverBy(definition));
    const job = await jobFor(inputs, known, request);
    draft = { ...draft, apis: apisOf(job), asksForApis: job.request.types !== undefined, action: job.action };
    return { ...draft, ...(await renderAction(job, request.charts, varied)) };
  } catch (error) {
    const stop = renderStopOf(error);
    if (stop instanceof DoesNotRender) return { ...draft, state: 'failed', faults: stop.faults };
    return { ...draft, unchecked: [stop.gap] };
  }
}

export function untouchedRelease(definition: BuiltObject, known: Known, found: FoundChart | undefined): BuiltRelease {
  const own = found ? composeValues(definition, known) : NO_VALUES;
  const values = { ...own, layers: [...(found?.layers ?? []), ...own.layers] };
  const references = referencesOf(definition, known);
  return { ...NOTHING, state: 'untouched', definition, chart: found?.facts, values, references, objects: [] };
}

function apisOf(job: RenderJob): Draft['apis'] {
  const { types, kubeVersion } = job.request;
  if (!types) return undefined;
  const isCurrent = (now: AddedTypes): boolean => apiListFor(job, now, kubeVersion)?.length === types.length;
  const lacked = unlistedApis(job, types).map(({ apiVersion }) => splitApiVersion(apiVersion).group);
  return { lacked, isCurrent };
}

/** A chart that fails only on an upgrade is shown as an install, since the plan has to tell whether one is due. */
async function renderAction(job: RenderJob, charts: ChartSupply, varied: Varied | undefined): Promise<Partial<Draft>> {
  if (job.action !== 'upgrade' || !tellsActionsApart(job)) return render(job, charts, varied);
  const asUpgrade: RenderJob = { ...job, request: { ...job.request, isUpgrade: true } };
  const upgrade = await render(asUpgrade, charts, varied).catch(renderStopOf);
  if (!(upgrade instanceof Error)) return upgrade;

  const asInstall: RenderJob = { ...job, action: 'install', standsForUpgrade: true };
  const install = await render(asInstall, charts, varied).catch(renderStopOf);
  if (install instanceof Error) throw upgrade instanceof DoesNotRender ? upgrade : install;
  const { faults = [], unchecked = [] } = install;
  if (upgrade instanceof DoesNotRender) return { ...install, faults: [...faults, ...upgrade.faults.map(ofUpgrade)] };
  const reason = `it is rendered as an install, since on an upgrade ${upgrade.message}`;
  return { ...install, unchecked: [...unchecked, { ...upgrade.gap, reason }] };
}

function ofUpgrade(fault: ReleaseFault): ReleaseFault {
  return { ...fault, message: `on an upgrade, ${fault.message}`, isOfUpgrade: true };
}

async function render(plain: RenderJob, charts: ChartSupply, varied: Varied | undefined): Promise<Partial<Draft>> {
  // A made-up value need not meet a schema that the real one has met.
  const hasPassed = varied?.real.state === 'rendered';
  const schemas = hasPassed ? undefined : await schemasFor(plain, charts);
  const asked = await variedJob(plain, varied?.variation);
  const ran = await runHelm({
    ...asked,
    request: { ...asked.request, schemas: schemas?.unchecked ? undefined : schemas },
  });
  const { output, job, assumedApis } = ran;
  const { values, found } = job;
  const assumed = assumedApis === undefined ? undefined : RENDER_DOUBTS.apis;

  const manifests = await manifestsOf(job, documentsIn(output, found.chart, job.helms)).catch(renderStopOf);
  if (manifests instanceof DoesNotRender) {
    const doubt = assumed ?? (await doubtAboutFailure(job));
    throw new DoesNotRender(manifests.faults.map((fault) => ({ ...fault, doubt: fault.doubt ?? doubt })));
  }
  if (manifests instanceof Error) throw manifests;

  const withoutSchema = hasPassed ? varied.real.withoutSchema : (schemas?.unchecked ?? ran.withoutSchema);
  const isWhole = values.unknown.length === 0;
  const withoutValues = `it is rendered without the values in ${values.unknown.join(' and ')}; pass them in --with`;
  // Only a twin's findings are compared with these.
  const isReported = varied === undefined || varied.variation.of === 'secrets';
  return {
    state: 'rendered',
    manifests: manifests.objects,
    // What an unknown source switches on may be what a target is for.
    faults: [
      ...manifests.faults.filter(({ cause }) => isWhole || cause !== 'postrenderer-matches-nothing'),
      ...lackedFunction(job),
    ],
    ignored: isReported ? await ignoredValues(job, output) : [],
    unchecked: [
      ...gapOf('values', isWhole ? undefined : withoutValues),
      ...gapOf('chart-schema', withoutSchema),
      ...gapOf('cluster', assumedApis),
    ],
    withoutSchema,
    // `tpl` makes a template of a value.
    mayVary: readingOf(found.original).mayVary || JSON.stringify(values.composed).includes('{{'),
    trials: () => trialsOf(job),
    ignoresLacked: assumed ? undefined : once(() => printsTheSameWithAllApis(job, output)),
    doubtAbout: (template) => untriedDoubtAbout(job, [template]) ?? assumed,
    fileOf: (template) => found.original.files.get(found.chart.pathOf(template)),
  };
}

function gapOf(cause: GapCause, reason: string | undefined): Gap[] {
  return reason === undefined ? [] : [{ cause, reason }];
}

async function variedJob(job: RenderJob, variation: Variation | undefined): Promise<RenderJob> {
  if (variation === undefined || variation.of === 'secrets') return job;
  if (variation.of === 'chance') return { ...job, request: { ...job.request, again: true } };
  return underTrial(job, variation);
}

async function schemasFor(
  { definition, found, action, helms }: RenderJob,
  charts: ChartSupply,
): Promise<LocalSchemas | undefined> {
  const { spec } = asRelease(definition.value);
  // Where it may be either, a failure is certain only if both would validate.
  const actions: HelmAction[] = action ? [action] : ['install', 'upgrade'];
  if (actions.some((one) => spec[one].disableSchemaValidation)) return undefined;
  const schemas = await localized(charts, found.original, () => localSchemas(found.original, charts));
  // The older validator would look for that address on the disk.
  const namesItself = !helms.own.hasNewDrafts && [...schemas.rewritten.values()].some((text) => text.includes(OWN_URL));
  return namesItself ? { ...schemas, unchecked: `${WITHOUT_SCHEMA}: Helm cannot read it` } : schemas;
}

function uncomposed(object: BuiltObject, { reason, field, isCertain }: ValuesFailure): Error {
  if (!isCertain) return new CannotCheck('values', reason);
  return new DoesNotRender([{ object, field, cause: 'render-failed', message: reason }]);
}
