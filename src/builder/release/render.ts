import { releaseTargetOf } from '../../flux/release-target.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { isRemote } from '../../model/applied.js';
import { type BuiltObject, holdsPlaceholder, type RepositoryFile } from '../../model/build.js';
import type { BuiltRelease, ReleaseFault } from '../../model/release.js';
import { minorVersionOf } from '../../syntax/minor-version.js';
import { readingOf } from '../charts/chart-reading.js';
import { referencesOf } from '../charts/chart-references.js';
import type { ChartSupply } from '../charts/chart-supply.js';
import type { Chart } from '../charts/chart.js';
import type { ChartFinder, FoundChart } from '../charts/find-chart.js';
import { type LocalSchemas, localSchemas } from '../charts/schema-references.js';
import type { AddedTypes, ServedType } from '../helm/api-list.js';
import { documentsIn } from '../helm/documents.js';
import { kubeVersionFor } from '../helm/kube-version.js';
import type { Helm } from '../helm/program.js';
import type { Kustomize } from '../kustomize/program.js';
import { maskText, secretsAround, withEncodings } from '../mask.js';
import { CannotCheck, DoesNotRender } from '../stop.js';
import { type Manifests, manifestsOf } from './hooks.js';
import { ignoredValues } from './ignored-values.js';
import { doubtAboutTemplate, doubtAboutValues, type RenderJob } from './job.js';
import { unmetKubeVersion } from './kube-version-failure.js';
import { runHelm } from './run-helm.js';
import type { ComposedValues, ValuesFailure } from './values.js';

/** A release before the scope of its kinds is known. */
export interface Draft extends Omit<BuiltRelease, 'objects' | 'renderAgain'> {
  readonly manifestsAgain?: () => Promise<Manifests['objects'] | undefined>;
  readonly manifests: Manifests['objects'];
  readonly doubtAbout: (template: string) => string | undefined;
  readonly fileOf: (template: string) => RepositoryFile | undefined;
}

export interface RenderOptions {
  readonly helm: Helm;
  readonly kustomize: Kustomize;
  readonly charts: ChartSupply;
  readonly fluxVersion: string | undefined;
  /** As it was given: `1.34`, or `v1.34.3-eks-1`. */
  readonly serverVersion: string | undefined;
}

/** Renders the releases of one cluster as helm-controller would. */
export class Renderer {
  private readonly schemas = new Map<Chart, Promise<LocalSchemas>>();
  /** For each release whose chart reads the API list, that list as it would be now. */
  private readonly apiLists = new Map<BuiltObject, () => readonly ServedType[]>();

  constructor(
    private readonly finder: ChartFinder,
    private readonly types: AddedTypes,
    private readonly options: RenderOptions,
  ) {}

  /** It grows when another chart brings a definition that this one asks for. */
  apisOf(definition: BuiltObject): number {
    return this.apiLists.get(definition)?.().length ?? 0;
  }

  async render(definition: BuiltObject, own: ComposedValues): Promise<Draft> {
    const nothing = { faults: [], ignored: [], manifests: [], doubtAbout: () => undefined, fileOf: () => undefined };
    let draft: Draft = {
      ...nothing,
      definition,
      values: own,
      state: 'unchecked',
      unchecked: [],
      chart: undefined,
      references: referencesOf(definition, this.finder.cluster),
    };
    try {
      if (isRemote(definition))
        throw new CannotCheck("it is applied to another cluster, whose Flux renders it; check that cluster's entry");
      const found = await this.finder.find(definition);
      const values = { ...own, layers: [...found.layers, ...own.layers] };
      draft = { ...draft, values, chart: found.facts };
      if (own.failure) throw uncomposed(definition, own.failure);
      draft = { ...draft, ...(await this.run(await this.jobFor(definition, found, values))) };
    } catch (error) {
      if (error instanceof CannotCheck) draft = { ...draft, unchecked: [error.message] };
      else if (error instanceof DoesNotRender) draft = { ...draft, state: 'failed', faults: error.faults };
      else throw error;
    }
    return masked(draft);
  }

  private async jobFor(definition: BuiltObject, found: FoundChart, values: ComposedValues): Promise<RenderJob> {
    const { helm, kustomize, fluxVersion } = this.options;
    const { chart, original } = found;
    const { install, upgrade, kubeConfig } = asRelease(definition.value).spec;
    const serverVersion = kubeConfig ? undefined : this.options.serverVersion;
    const kubeVersion = kubeVersionFor(chart.kubeVersion, serverVersion);
    if (!kubeVersion) throw unmetKubeVersion(definition, found, serverVersion);
    const { name, namespace } = releaseTargetOf(definition.value);
    if (holdsPlaceholder([name, namespace]))
      throw new CannotCheck('its name rests on a variable that is unknown; pass its source in --with');

    const texts = [readingOf(original).text, original.textAt('values.yaml'), JSON.stringify(values.composed)];
    const named = new Map<string, boolean>();
    const names = (group: string): boolean => {
      if (!named.has(group))
        named.set(
          group,
          texts.some((text) => text.includes(group)),
        );
      return named.get(group) === true;
    };
    const apiList = (): ServedType[] => this.types.listFor(minorVersionOf(kubeVersion) ?? '', names);
    // Helm's own flag drops a vendor's suffix.
    const needsCluster = texts.some((text) => text.includes('APIVersions')) || /[-+]/.test(kubeVersion);
    if (needsCluster) this.apiLists.set(definition, apiList);
    // An installed release is upgraded, so a failure is certain only if both would validate.
    const skipsSchema = install.disableSchemaValidation || upgrade.disableSchemaValidation;
    const schemas = skipsSchema ? undefined : await this.schemasOf(original);
    const { composed, integers } = values;
    const types = needsCluster ? apiList() : undefined;
    const request = { chart, schemas, name, namespace, values: composed, integers, kubeVersion, types };
    const knows = { kubeVersion: serverVersion !== undefined, apis: this.types.listed !== undefined && !kubeConfig };
    return { definition, found, values, request, helm, kustomize, fluxVersion, knows };
  }

  private schemasOf(chart: Chart): Promise<LocalSchemas> {
    const schemas = this.schemas.get(chart) ?? localSchemas(chart, this.options.charts);
    this.schemas.set(chart, schemas);
    return schemas;
  }

  private async run(first: RenderJob): Promise<Partial<Draft>> {
    const { values, found } = first;
    const withoutSchema = first.request.schemas?.unchecked;
    const { output, job, unchecked } = await runHelm(
      withoutSchema ? { ...first, request: { ...first.request, schemas: undefined } } : first,
    );
    const reading = readingOf(found.original);
    const ofValues =
      doubtAboutValues(values) ?? (job.request.types === first.request.types ? undefined : 'its APIs are assumed');
    const { objects, faults } = await manifestsOf(job, documentsIn(output, job.found.chart)).catch((error: unknown) => {
      throw error instanceof DoesNotRender
        ? new DoesNotRender(error.faults.map((fault) => withDoubt(fault, ofValues)))
        : error;
    });

    const unknown =
      values.unknown.length > 0
        ? [`it is rendered without the values in ${values.unknown.join(' and ')}; pass them in --with`]
        : [];
    // What an unknown source switches on may be what a target is for.
    const isSure = values.unknown.length === 0;
    return {
      state: 'rendered',
      manifests: objects,
      faults: faults.filter(({ cause }) => isSure || cause !== 'postrenderer-matches-nothing'),
      ignored: await ignoredValues(job, output),
      unchecked: [...unknown, ...(withoutSchema ? [withoutSchema] : []), ...unchecked],
      manifestsAgain: reading.mayVary ? () => renderAgain(job) : undefined,
      doubtAbout: (template) => ofValues ?? doubtAboutTemplate(job, template),
      fileOf: (template) => found.original.files.get(found.chart.pathOf(template)),
    };
  }
}

async function renderAgain(job: RenderJob): Promise<Manifests['objects'] | undefined> {
  try {
    const result = await job.helm.template({ ...job.request, again: true });
    if (result.type !== 'printed') return undefined;
    return (await manifestsOf(job, documentsIn(result.output, job.found.chart))).objects;
  } catch (error) {
    if (error instanceof CannotCheck || error instanceof DoesNotRender) return undefined;
    throw error;
  }
}

function uncomposed(object: BuiltObject, { reason, field, isCertain }: ValuesFailure): Error {
  if (!isCertain) return new CannotCheck(reason);
  return new DoesNotRender([{ object, field, cause: 'render-failed', message: reason }]);
}

function withDoubt(fault: ReleaseFault, doubt: string | undefined): ReleaseFault {
  return doubt ? { ...fault, message: `${fault.message} (${doubt})`, doubtful: true } : fault;
}

/** Helm's messages may quote a value. */
function masked(draft: Draft): Draft {
  const secrets = withEncodings([...draft.values.secrets, ...secretsAround(draft.definition)]);
  return {
    ...draft,
    faults: draft.faults.map((fault) => ({ ...fault, message: maskText(fault.message, secrets) })),
    unchecked: draft.unchecked.map((reason) => maskText(reason, secrets)),
  };
}
