import { anything, flag, listOf, map, number, shape, text, type ViewOf } from '../view.js';
import { dependsOn, ignoreRules, identityFields, reference, statusFields } from './common.js';
import { chartSpec } from './helm-chart.js';

const remediation = shape({ retries: number, remediateLastFailure: flag, ignoreTestFailures: flag, strategy: text });
const actionFields = { remediation, crds: text, disableHooks: flag, disableSchemaValidation: flag };

/** One Helm revision. */
const historyEntry = shape({
  name: text,
  namespace: text,
  version: number,
  status: text,
  action: text,
  firstDeployed: text,
  lastDeployed: text,
  testHooks: map,
  chartVersion: text,
  ociDigest: text,
});
export type HistoryEntry = ViewOf<typeof historyEntry>;

const valuesEntry = shape({ kind: text, name: text, valuesKey: text, targetPath: text, optional: flag, literal: flag });
export type ValuesEntry = ViewOf<typeof valuesEntry>;

export const helmRelease = shape({
  ...identityFields,
  spec: shape({
    suspend: flag,
    chart: shape({ spec: chartSpec }),
    chartRef: reference,
    releaseName: text,
    targetNamespace: text,
    storageNamespace: text,
    postRenderStrategy: text,
    valuesFrom: listOf(valuesEntry),
    values: map,
    postRenderers: listOf(shape({ kustomize: map })),
    kubeConfig: anything,
    dependsOn,
    driftDetection: shape({ mode: text, ignore: ignoreRules }),
    commonMetadata: shape({ labels: map, annotations: map }),
    install: shape({ ...actionFields, skipCRDs: flag, serverSideApply: flag }),
    upgrade: shape({
      ...actionFields,
      strategy: shape({ name: text }),
      force: flag,
      serverSideApply: text,
      preserveValues: flag,
      chartNameChangeStrategy: text,
    }),
    rollback: shape({ disableHooks: flag }),
    uninstall: shape({ keepHistory: flag, disableHooks: flag }),
    test: shape({ enable: flag, ignoreFailures: flag, filters: listOf(shape({ name: text, exclude: flag })) }),
  }),
  status: shape({
    ...statusFields,
    conditions: listOf(shape({ type: text, status: text, reason: text, lastTransitionTime: text })),
    history: listOf(historyEntry),
    lastReleaseRevision: number,
    lastAttemptedGeneration: number,
    lastAttemptedReleaseAction: text,
    lastAttemptedReleaseActionDuration: text,
    lastHandledResetAt: text,
    failures: number,
    installFailures: number,
    upgradeFailures: number,
    storageNamespace: text,
    observedPostRenderersDigest: text,
  }),
});

export const asRelease = helmRelease.view;
