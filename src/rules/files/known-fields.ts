import type { Kind } from '../../flux/kinds.js';

/** The keys of a mapping, or of a list's entries. `true` is a value that is not looked into. */
export interface Fields {
  readonly [key: string]: Fields | true;
}

function fields(leaves: string, nested: Fields = {}): Fields {
  return { ...Object.fromEntries(leaves.split(' ').map((key) => [key, true] as const)), ...nested };
}

const local = fields('name');
const reference = fields('apiVersion kind name namespace');
const metadata = fields('annotations labels');
const target = fields('annotationSelector group kind labelSelector name namespace version');
const patching = { patches: fields('patch', { target }), images: fields('digest name newName newTag') };
const ignoreRule = fields('paths', { target });
const strategy = fields('name retryInterval');
const ACTION = 'disableHooks disableWait disableWaitForJobs serverSideApply timeout';
const RENDERING = 'crds disableOpenAPIValidation disableSchemaValidation disableTakeOwnership';
const REMEDIATION = 'ignoreTestFailures remediateLastFailure retries';
const CHART = 'chart ignoreMissingValuesFiles interval reconcileStrategy valuesFiles version';

const gitRef = fields('branch commit name semver tag');
const accessFrom = { namespaceSelectors: fields('matchLabels') };
const signature = fields('provider', { matchOIDCIdentity: fields('issuer subject'), secretRef: local });
const client = fields('insecure interval provider suspend timeout', { certSecretRef: local, secretRef: local });
const cloudClient = fields('serviceAccountName', { ...client, proxySecretRef: local });

const applier = fields('interval serviceAccountName suspend targetNamespace timeout', {
  commonMetadata: metadata,
  dependsOn: fields('name namespace readyExpr'),
  healthCheckExprs: fields('apiVersion current failed inProgress kind'),
  kubeConfig: { configMapRef: local, secretRef: fields('key name') },
});

/** `spec` in the CRDs of Flux 2.9. A cluster test holds all that 2.8 has against `flux install --export`. */
export const SPEC_FIELDS: Partial<Record<Kind, Fields>> = {
  GitRepository: fields(
    'ignore interval provider recurseSubmodules serviceAccountName sparseCheckout suspend timeout url',
    {
      include: fields('fromPath toPath', { repository: local }),
      proxySecretRef: local,
      ref: gitRef,
      secretRef: local,
      verify: fields('mode', { secretRef: local }),
    },
  ),
  HelmChart: fields(`${CHART} suspend`, {
    sourceRef: fields('apiVersion kind name'),
    verify: signature,
  }),
  Kustomization: fields(
    'buildMetadata components deletionPolicy force ignoreMissingComponents namePrefix nameSuffix path prune retryInterval wait',
    {
      ...applier,
      ...patching,
      decryption: fields('provider serviceAccountName', { secretRef: local }),
      healthChecks: reference,
      ignore: ignoreRule,
      postBuild: fields('substitute substituteStrategy', { substituteFrom: fields('kind name optional') }),
      sourceRef: reference,
    },
  ),
  HelmRelease: fields('maxHistory persistentClient postRenderStrategy releaseName storageNamespace values', {
    ...applier,
    chart: {
      metadata,
      spec: fields(CHART, { sourceRef: reference, verify: fields('provider', { secretRef: local }) }),
    },
    chartRef: reference,
    driftDetection: fields('mode', { ignore: ignoreRule }),
    install: fields(`${ACTION} ${RENDERING} createNamespace replace skipCRDs`, {
      remediation: fields(REMEDIATION),
      strategy,
    }),
    postRenderers: { kustomize: patching },
    rollback: fields(`${ACTION} cleanupOnFail force recreate`),
    test: fields('enable ignoreFailures timeout', { filters: fields('exclude name') }),
    uninstall: fields('deletionPropagation disableHooks disableWait keepHistory timeout'),
    upgrade: fields(`${ACTION} ${RENDERING} chartNameChangeStrategy cleanupOnFail force preserveValues`, {
      remediation: fields(`${REMEDIATION} strategy`),
      strategy,
    }),
    valuesFrom: fields('kind literal name optional targetPath valuesKey'),
    waitStrategy: local,
  }),
  OCIRepository: fields('ignore url', {
    ...cloudClient,
    layerSelector: fields('mediaType operation'),
    ref: fields('digest semver semverFilter tag'),
    verify: { ...signature, trustedRootSecretRef: local },
  }),
  HelmRepository: fields('passCredentials type url', { ...client, accessFrom }),
  Bucket: fields('bucketName endpoint ignore prefix region', {
    ...cloudClient,
    sts: fields('endpoint provider', { certSecretRef: local, secretRef: local }),
  }),
  ImageRepository: fields('exclusionList image', { ...cloudClient, accessFrom }),
  ImagePolicy: fields('digestReflectionPolicy interval suspend', {
    filterTags: fields('extract pattern'),
    imageRepositoryRef: fields('name namespace'),
    policy: { alphabetical: fields('order'), numerical: fields('order'), semver: fields('range') },
  }),
  ImageUpdateAutomation: fields('interval suspend', {
    git: {
      checkout: { ref: gitRef },
      commit: fields('messageTemplate messageTemplateValues', {
        author: fields('email name'),
        signingKey: fields('type', { secretRef: local }),
      }),
      push: fields('branch options refspec'),
    },
    policySelector: fields('matchLabels', { matchExpressions: fields('key operator values') }),
    sourceRef: reference,
    update: fields('path strategy'),
  }),
};

/** Fields that only the beta versions have, by path below `spec` without list positions, and what to do now. */
export const REMOVED_FIELDS: Partial<Record<Kind, Readonly<Record<string, string>>>> = {
  GitRepository: { accessFrom: 'remove it', gitImplementation: 'remove it' },
  Bucket: { accessFrom: 'remove it' },
  HelmChart: { accessFrom: 'remove it', valuesFile: 'list the file in valuesFiles' },
  Kustomization: {
    patchesJson6902: 'move its entries to patches',
    patchesStrategicMerge: 'move its entries to patches',
    validation: 'remove it',
  },
  HelmRelease: {
    'chart.spec.valuesFile': 'list the file in valuesFiles',
    'postRenderers.kustomize.patchesJson6902': 'move its entries to patches',
    'postRenderers.kustomize.patchesStrategicMerge': 'move its entries to patches',
  },
};
