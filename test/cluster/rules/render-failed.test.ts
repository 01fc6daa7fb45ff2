import { expect, test } from 'vitest';
import { chart, configMapOf, verdictOn, withRelease } from '../../support/charts.js';
import { configMap } from '../../support/small-fleet.js';

const printing = (line, more) => ({ templates: { 'map.yaml': configMapOf([line]), ...more } });
const REQUIRED = 'a: {{ required "give a host" .Values.ingress.host }}';

test.each([
  [
    { ingress: { class: 'x' } },
    printing(REQUIRED),
    /templates\/map.yaml:6: give a host; see the value ingress.host @ ingress:$/,
  ],
  [
    { image: { ingress: { host: 'a' } } },
    { ...printing(REQUIRED), values: { image: {}, ingress: {} } },
    /give a host; it reads ingress.host, not image.ingress.host @ host: a$/,
  ],
  [{ host: 'a' }, { ...printing(REQUIRED), values: { ingress: {} } }, /it reads ingress.host, not host @ host: a$/],
  [
    { host: 'a' },
    { ...printing(REQUIRED), values: { host: '', ingress: {} } },
    /see the value ingress.host @ values:$/,
  ],
  [{ image: 'app:2' }, {}, /image is a text where the chart has a map, so the chart fails in .* @ image: app:2$/],
  [
    { env: { A: 'secret' } },
    printing('a: "{{ range .Values.env }}{{ .name }}{{ end }}"'),
    /env is a map where the chart has a list.* @ env:$/,
  ],
  [{ image: null }, {}, /at .Values.image.repository, nil pointer .* @ image: null$/],
  [{}, printing('a: {{ .Values.absent.key }}'), /nil pointer .* @ a: \{\{ .Values.absent.key \}\}$/],
  [{ replicaCount: 2 }, printing('a: {{ nothing }}'), /function "nothing" not defined @ a: \{\{ nothing \}\}$/],
  [{ text: 'a: b' }, printing('a: {{ .Values.text }}'), /templates\/map.yaml: its output is no valid object/],
])('%j', async (values, ofChart, message) => {
  expect(await verdictOn(withRelease({ values }, ofChart))).toEqual([
    expect.stringMatching(new RegExp(`^deny render-failed: .*${message.source}`)),
  ]);
});

test('a name that Helm refuses', async () => {
  expect(await verdictOn(withRelease({ releaseName: '--Help' }))).toEqual([
    expect.stringMatching(/^deny render-failed: .* @ releaseName/),
  ]);
});

const LOOKUP = '{{ define "found" }}{{ (lookup "v1" "Secret" "a" "b").data.key }}{{ end }}';

test.each([
  [
    'lookup',
    {},
    printing('a: {{ include "found" . }}', { '_helpers.tpl': LOOKUP }),
    /because the chart may read objects/,
  ],
  [
    'an unknown source',
    { valuesFrom: [{ kind: 'Secret', name: 'outside', optional: true }] },
    printing(REQUIRED),
    /a source of its values is unknown.*Secret default\/outside/,
  ],
  [
    'the version',
    {},
    printing('a: {{ if lt .Capabilities.KubeVersion.Minor "35" }}{{ fail "Kubernetes is too old" }}{{ end }}'),
    /pass --kube-version/,
  ],
  [
    'an API',
    {},
    printing(
      'a: "{{ if not (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}{{ fail "no operator" }}{{ end }}"',
    ),
    /these are assumed: monitoring.coreos.com\/v1; pass --kubeconfig/,
  ],
])('a failure that may come from %s is unchecked', async (_, spec, ofChart, reason) => {
  expect(await verdictOn(withRelease(spec, ofChart))).toEqual([
    expect.stringMatching(new RegExp(`^unchecked basket: .*${reason.source}`)),
  ]);
});

test('a lookup in another template excuses nothing', async () => {
  const ofChart = printing('a: {{ required "give a host" .Values.host }}', { '_helpers.tpl': LOOKUP });
  expect(await verdictOn(withRelease({}, ofChart))).toEqual([expect.stringMatching(/^deny render-failed/)]);
});

test('a dependency that Flux adds is named as Helm would name it', async () => {
  const dependencies = [{ name: 'db', version: '1.0.0', repository: 'file://../db' }];
  const files = {
    ...withRelease({}, { dependencies }),
    ...chart({ name: 'db', ...printing('a: {{ fail "no" }}') }, 'db'),
  };
  expect(await verdictOn(files)).toEqual([
    expect.stringContaining('the chart fails in charts/db/templates/map.yaml:6'),
  ]);
});

test.each([
  ['a: [', undefined, /as one YAML map/],
  ['- a', undefined, /as one YAML map/],
  ['db-0,db-1', 'hosts', /by Helm's --set syntax/],
])('the data %j of a ConfigMap in Git, which Flux cannot read', async (text, targetPath, message) => {
  const spec = { valuesFrom: [{ kind: 'ConfigMap', name: 'own', targetPath }] };
  expect(await verdictOn(withRelease(spec, {}, configMap('own', { 'values.yaml': text })))).toEqual([
    expect.stringMatching(new RegExp(`^deny render-failed: .*${message.source}`)),
  ]);
});

test("a text that Helm's parser may pass over is not denied", async () => {
  const spec = { valuesFrom: [{ kind: 'ConfigMap', name: 'own', targetPath: 'greeting' }] };
  expect(await verdictOn(withRelease(spec, {}, configMap('own', { 'values.yaml': 'Hello, world.' })))).toEqual([
    expect.stringMatching(/^warn values-data-misread/),
    expect.stringMatching(/^unchecked /),
  ]);
});

test('a refusal of an old value is denied at that value, though other helpers look up and set', async () => {
  const templates = {
    '_helpers.tpl':
      '{{ define "a" }}{{ lookup "v1" "Secret" "a" "b" }}{{ end }}\n{{ define "b" }}{{ set .Values "a" 1 }}{{ end }}',
    'checks.yaml': '{{- if .Values.tag }}\n{{ fail "it has moved" }}\n{{- end }}',
  };
  expect(await verdictOn(withRelease({ values: { other: 1, tag: 'v1' } }, { templates }))).toEqual([
    expect.stringMatching(/^deny render-failed: .*it has moved.* @ tag: v1$/),
  ]);
});
