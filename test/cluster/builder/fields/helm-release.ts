import { chart, DEPLOYMENT, hookOf, patching, RELEASE_FILE, releaseOf } from '../../../support/charts.js';
import { definitionOf } from '../../../support/refusals.js';
import { changing, each, followed, inert, passedOn } from './classes.js';

const VIEW = 'flux/views/helm-release.ts';
const COMMON = 'flux/views/common.ts';
const FINISH = 'builder/release/finish.ts';

// It has all that a field could switch on or off.
const HOOKS = ['pre-install', 'pre-upgrade', 'pre-rollback', 'pre-delete', 'test'];
const CHART = chart({
  templates: {
    'deployment.yaml': DEPLOYMENT,
    ...Object.fromEntries(HOOKS.map((event) => [`${event}.yaml`, hookOf(event, event)])),
  },
  files: { 'crds/things.yaml': definitionOf('Thing', { type: 'object' }) },
});
const NOTING = patching({ kind: 'Deployment|ConfigMap' }, { op: 'add', path: '/metadata/annotations/a', value: 'b' });

const inActions = (actions, fields) =>
  actions
    .split(' ')
    .flatMap((action) => fields.split(' ').map((field) => `${action}.${field}`))
    .join(' ');

const WHEN = inert('It says when Flux acts or how long it waits, and not what it applies.');
const AFTER_FAILURE = inert('It acts only after a failure in the cluster.');
const LIVE = inert('It depends on what is in the cluster.');

export const HelmRelease = {
  subject: releaseOf({ test: { enable: true } }),
  scene: (subject) => ({ files: { ...CHART, [RELEASE_FILE]: subject } }),
  fields: {
    'chart.spec': followed('flux/views/helm-chart.ts', COMMON),
    ...each('chartRef dependsOn', followed(VIEW, COMMON)),
    ...each('storageNamespace suspend valuesFrom upgrade uninstall.keepHistory', followed(VIEW)),
    ...each('kubeConfig driftDetection', passedOn(VIEW)),
    releaseName: changing(followed(VIEW), { releaseName: 'other' }),
    targetNamespace: changing(followed(VIEW), { targetNamespace: 'other' }),
    commonMetadata: changing(followed(VIEW), { commonMetadata: { labels: { team: 'shop' } } }),
    postRenderers: changing(passedOn(VIEW), { postRenderers: [NOTING] }),
    postRenderStrategy: changing(followed(VIEW), { postRenderStrategy: 'nohooks' }),
    install: changing(followed(VIEW), { install: { crds: 'Skip' } }),
    test: changing(followed(VIEW), { test: { enable: false } }),
    'test.filters': changing(followed(FINISH), { test: { filters: [{ name: 'test', exclude: true }] } }),
    ...Object.fromEntries(
      ['install', 'upgrade', 'rollback', 'uninstall'].map((action) => [
        `${action}.disableHooks`,
        changing(followed(FINISH), { [action]: { disableHooks: true } }),
      ]),
    ),
    values: changing(followed(VIEW), { values: { replicaCount: 2 } }),
    'install.createNamespace': followed('rules/references/makers.ts'),

    ...each('interval timeout waitStrategy healthCheckExprs chart.spec.interval test.timeout', WHEN),
    ...each(inActions('install upgrade', 'timeout disableWait disableWaitForJobs strategy.retryInterval'), WHEN),
    ...each('rollback upgrade.cleanupOnFail', AFTER_FAILURE),
    ...each(inActions('install upgrade', 'disableTakeOwnership'), LIVE),
    ...each(inActions('install upgrade', 'disableOpenAPIValidation'), inert('The API server still validates.')),
    'install.skipCRDs': inert('helm-controller has not read it since Flux 2.2.'),
    ...each('install.replace uninstall', LIVE),
    'upgrade.chartNameChangeStrategy': followed('engine/change/reinstalls.ts'),
    'upgrade.preserveValues': followed('engine/change/values-causes.ts'),
    ...each('maxHistory persistentClient', inert('It concerns only how the controller runs Helm.')),
    'chart.metadata': inert('It goes on the HelmChart, which is not printed.'),
    'chart.spec.verify': inert('Signatures are not checked.'),
    serviceAccountName: inert('Rights are granted in the cluster, and are not checked.'),
  },
};
