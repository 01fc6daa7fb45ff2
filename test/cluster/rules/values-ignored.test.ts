import { describe, expect, test } from 'vitest';
import {
  chart,
  configMapOf,
  fromChart,
  RELEASE_FILE,
  releaseOf,
  verdictOn,
  withRelease,
} from '../../support/charts.js';
import { configMap } from '../../support/small-fleet.js';

const ofChart = {
  values: { server: { ha: { replicas: 3 } }, ingress: { enabled: false }, labels: {}, mounts: [] },
  templates: {
    'map.yaml': configMapOf([
      'replicas: "{{ .Values.server.ha.replicas }}"',
      'labels: {{ toJson .Values.labels | quote }}',
      'mounts: "{{ range .Values.mounts }}{{ .path }}{{ end }}"',
      'host: "{{ with .Values.ingress }}{{ if .enabled }}{{ .host }}{{ end }}{{ end }}"',
      'extra: "{{ tpl (.Values.extra | default "") . }}"',
      'random: {{ randAlpha 12 }}',
    ]),
  },
};

test.each([
  [{ server: { replicas: 5 } }, 'server.replicas; write server.ha.replicas @ replicas: 5'],
  [{ sever: { ha: { replicas: 5 } } }, 'sever; write server @ sever:'],
  [{ ingress: { hots: 'a' } }, 'ingress.hots; write ingress.host @ hots: a'],
  [{ mounts: [{ path: '/a' }, { paht: '/b' }] }, 'mounts[1].paht; write mounts[1].path @ - paht: /b'],
  [{ other: true }, "other; remove it, or look its key up in the chart's values.yaml @ other: true"],
])('%j', async (values, message) => {
  expect(await verdictOn(withRelease({ values }, ofChart))).toEqual([
    `warn values-ignored: app never reads ${message}`,
  ]);
});

test.each([
  ['a key of a feature that is off', { ingress: { host: 'a' } }],
  ['any key of a map that is printed', { labels: { any: 'a' } }],
  ["a key that another value's template reads", { extra: '{{ .Values.own }}', own: 'a' }],
  ['a holder of anchors, and a null', { 'x-shared': { a: 1 }, gone: null }],
])('%s is read', async (_, values) => {
  expect(await verdictOn(withRelease({ values }, ofChart))).toEqual([]);
});

test("a subchart's keys, its condition and globals are read", async () => {
  const parent = {
    templates: {},
    values: {},
    dependencies: [{ name: 'db', version: '1.x', alias: 'store', condition: 'store.wanted' }],
  };
  const db = chart(
    {
      name: 'db',
      values: {},
      templates: { 'a.yaml': configMapOf(['a: "{{ .Values.size }}{{ .Values.global.zone }}"']) },
    },
    'app/charts/db',
  );
  const values = { store: { wanted: true, size: 1, sise: 2 }, global: { zone: 'a' }, db: { size: 1 } };
  expect(
    (await verdictOn({ ...withRelease({ values }, parent), ...db })).map((line) => /reads (\S+);/.exec(line)[1]).sort(),
  ).toEqual(['db', 'store.sise']);
});

test('a key in one of valuesFiles, at its line', async () => {
  const spec = fromChart({ valuesFiles: ['app/values.yaml', 'prod.yaml'], reconcileStrategy: 'Revision' });
  expect(await verdictOn({ ...withRelease(spec), 'prod.yaml': 'replicas: 2' })).toEqual([
    expect.stringMatching(/write replicaCount @ replicas: 2$/),
  ]);
});

test('a shared ConfigMap may hold keys for another release', async () => {
  const valuesFrom = [{ kind: 'ConfigMap', name: 'shared' }];
  const files = {
    ...chart(),
    ...chart(ofChart, 'other'),
    [RELEASE_FILE]: [
      releaseOf({ valuesFrom }),
      releaseOf({ valuesFrom, ...fromChart({ chart: './other' }) }, 'other'),
      configMap('shared', { 'values.yaml': 'replicaCount: 2\nlabels: { a: b }\nunused: 1\n' }),
    ],
  };
  expect(await verdictOn(files)).toEqual([expect.stringMatching(/never reads unused.* @ unused: 1$/)]);
});

test("a subchart's name in place of its alias", async () => {
  const dependencies = [{ name: 'redis', version: '1.0.0', alias: 'cache' }];
  const subchart = {
    name: 'redis',
    values: { size: 1 },
    templates: { 'a.yaml': configMapOf(['a: "{{ .Values.size }}"']) },
  };
  const files = {
    ...withRelease({ values: { redis: { size: 2 } } }, { dependencies }),
    ...chart(subchart, 'app/charts/redis'),
  };
  expect(await verdictOn(files)).toEqual(['warn values-ignored: app never reads redis; write cache @ redis:']);
});

test('a key in the wrong case, though the chart has that spelling under another parent', async () => {
  const lines = [
    'disk: "{{ .Values.disk.autoGrow }}{{ if .Values.disk.old }}{{ .Values.disk.AutoGrow }}{{ end }}"',
    'cache: "{{ .Values.cache.autogrow }}"',
    'banner: {{ dig "banner" "" (.Values | merge (dict)) | quote }}',
  ];
  const takingAll = {
    values: { disk: { autoGrow: true }, cache: { autogrow: true } },
    templates: { 'map.yaml': configMapOf(lines) },
  };
  expect(await verdictOn(withRelease({ values: { disk: { autogrow: false, AutoGrow: false } } }, takingAll))).toEqual([
    'warn values-ignored: app never reads disk.autogrow; write disk.autoGrow @ autogrow: false',
  ]);
});

describe('in a chart that may read any key', () => {
  const takingAll = {
    values: { cpuLimits: 1, server: { retention: 1 }, backup: { enabled: false, schedule: 'daily' } },
    templates: {
      'map.yaml': configMapOf([
        'cpu: "{{ .Values.cpuLimits }}"',
        'retention: "{{ .Values.server.retention }}"',
        'backup: "{{ if .Values.backup.enabled }}{{ (merge (dict) .Values .Values.backup).schedule }}{{ end }}"',
        'banner: "{{ if .Values.debug }}{{ toJson .Values | sha256sum }}{{ end }}"',
      ]),
    },
  };

  test.each([
    [{ cpuLimit: 4 }, 'cpuLimit; write cpuLimits @ cpuLimit: 4'],
    [{ retention: 14 }, 'retention; write server.retention @ retention: 14'],
  ])('%j is a slip', async (values, message) => {
    expect(await verdictOn(withRelease({ values }, takingAll))).toEqual([
      `warn values-ignored: app never reads ${message}`,
    ]);
  });

  test('a key that has no effect in its other place either may be of a feature that is off', async () => {
    expect(await verdictOn(withRelease({ values: { schedule: 'weekly' } }, takingAll))).toEqual([]);
  });
});
