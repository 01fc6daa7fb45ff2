import { chart, RELEASE_FILE, releaseOf } from '../../../support/charts.js';
import { changing, each, followed, inert, passedOn } from './classes.js';

const VIEW = 'flux/views/helm-release.ts';
const COMMON = 'flux/views/common.ts';

const inActions = (actions, fields) =>
  actions
    .split(' ')
    .flatMap((action) => fields.split(' ').map((field) => `${action}.${field}`))
    .join(' ');

const WHEN = inert('It says when Flux acts or how long it waits, and not what it applies.');
const AFTER_FAILURE = inert('It acts only after a failure in the cluster.');
const LIVE = inert('It depends on what is in the cluster.');

export const HelmRelease = {
  subject: releaseOf(),
  scene: (subject) => ({ files: { ...chart(), [RELEASE_FILE]: subject } }),
  fields: {
    'chart.spec': followed('flux/views/helm-chart.ts', COMMON),
    ...each('chartRef dependsOn', followed(VIEW, COMMON)),
    ...each('releaseName targetNamespace storageNamespace postRenderStrategy suspend', followed(VIEW)),
    ...each('valuesFrom commonMetadata install upgrade test uninstall.keepHistory', followed(VIEW)),
    ...each('kubeConfig postRenderers driftDetection', passedOn(VIEW)),
    values: changing(followed(VIEW), { values: { replicaCount: 2 } }),
    'install.createNamespace': followed('rules/references/declared.ts'),

    ...each('interval timeout waitStrategy healthCheckExprs chart.spec.interval test.timeout', WHEN),
    ...each(inActions('install upgrade', 'timeout disableWait disableWaitForJobs strategy.retryInterval'), WHEN),
    ...each('rollback upgrade.cleanupOnFail', AFTER_FAILURE),
    ...each(inActions('install upgrade', 'disableTakeOwnership disableOpenAPIValidation'), LIVE),
    ...each('install.replace upgrade.preserveValues uninstall test.filters', LIVE),
    'upgrade.chartNameChangeStrategy': inert('It depends on what is in the cluster.', 'InPlaceUpdate'),
    ...each('maxHistory persistentClient', inert('It concerns only how the controller runs Helm.')),
    'chart.metadata': inert('It goes on the HelmChart, which is not printed.'),
    'chart.spec.verify': inert('Signatures are not checked.'),
    serviceAccountName: inert('Rights are granted in the cluster, and are not checked.'),
  },
};
