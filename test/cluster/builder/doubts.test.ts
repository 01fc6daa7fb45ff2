import { describe, expect, test } from 'vitest';
import { changed, diffIn } from '../../support/changes.js';
import {
  configMapOf,
  DEFAULTS,
  DEPLOYMENT,
  patching,
  RELEASE_FILE,
  verdictOn,
  withRelease,
} from '../../support/charts.js';
import { APPS_FILE, kustomization } from '../../support/small-fleet.js';

// A denial is lowered only if it goes away for another answer to what is unknown.

const UNKNOWN = '${UNKNOWN}';
const ON_VALUE = 'it rests on a value that is unknown; pass its source in --with';
const ON_VERSION = 'the chart renders otherwise for another Kubernetes; pass --kube-version';

/** The release lies in a Kustomization whose variables are outside Git. */
function withVariables(spec, template = DEPLOYMENT, defaults = {}) {
  const ofChart = { templates: { 'all.yaml': template }, values: { ...DEFAULTS, ...defaults } };
  const { [RELEASE_FILE]: release, ...files } = withRelease(spec, ofChart);
  const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'outside', optional: true }], substitute: { A: 'a' } };
  return { ...files, [APPS_FILE]: kustomization('apps', { postBuild }), 'apps/release.yaml': release };
}

const lineOf = (expression) =>
  DEPLOYMENT.replace('spec:\n', `  annotations: { note: {{ ${expression} | quote }} }\nspec:\n`);
const onlyIf = (condition, template = DEPLOYMENT) => `{{- if ${condition} }}\n${template}{{- end }}\n`;
const about = (rule, verdict) => verdict.filter((line) => line.includes(rule));

describe('a fault in a rendered object', () => {
  const judged = async (values, template, defaults, flags) =>
    about(
      'field-invalid',
      await verdictOn(withVariables({ values: { replicaCount: 'two', ...values } }, template, defaults), flags),
    );

  test.each([
    ['an unknown value elsewhere', { host: `web.${UNKNOWN}` }, lineOf('.Values.host')],
    ['one that must be a text', { host: UNKNOWN }, lineOf('.Values.host | b64enc')],
    ['a version that is only printed', {}, lineOf('.Capabilities.KubeVersion.Version')],
    [
      'a version that every supported one meets',
      {},
      onlyIf('semverCompare ">=1.21-0" .Capabilities.KubeVersion.Version'),
    ],
    [
      'a version that this Flux does not run on',
      {},
      onlyIf('semverCompare ">=1.33-0" .Capabilities.KubeVersion.Version'),
    ],
  ])('is denied beside %s', async (_, values, template) => {
    expect(await judged(values, template)).toEqual([expect.stringMatching(/^deny /)]);
  });

  test.each([
    ['false', { enabled: UNKNOWN }, onlyIf('.Values.enabled')],
    ['empty, as part of a text', { host: `${UNKNOWN}${UNKNOWN}` }, onlyIf('.Values.host')],
    ['a word that the chart compares it with', { mode: UNKNOWN }, onlyIf('ne (toString .Values.mode) "external"')],
    ['a number', { size: UNKNOWN }, onlyIf('lt (int .Values.size) 2')],
    [
      'false, while another must stay a text',
      { enabled: UNKNOWN, host: UNKNOWN },
      `# {{ .Values.host | b64enc | required "a host" }}\n${onlyIf('.Values.enabled')}`,
    ],
  ])('is a warning where it goes away for a value that is %s', async (_, values, template) => {
    expect(await judged(values, template)).toEqual([expect.stringMatching(`^warn .*\\(${ON_VALUE}\\)`)]);
  });

  test('is a warning where it goes away on a supported Kubernetes, and denied once that is given', async () => {
    const template = onlyIf('semverCompare "<1.36-0" .Capabilities.KubeVersion.Version');
    expect(await judged({}, template)).toEqual([expect.stringMatching(`^warn .*\\(${ON_VERSION}\\)`)]);
    expect(await judged({}, template, {}, { kubeVersion: '1.34' })).toEqual([expect.stringMatching(/^deny /)]);
  });

  test.each([
    ['lookup', {}, lineOf('lookup "v1" "Secret" "a" "b"'), /^warn .*lookup/],
    [
      'a values source',
      { valuesFrom: [{ kind: 'Secret', name: 'outside' }] },
      DEPLOYMENT,
      /^warn .*a source of its values/,
    ],
    [
      'one value of a source',
      { valuesFrom: [{ kind: 'Secret', name: 'outside', targetPath: 'host' }] },
      lineOf('.Values.host'),
      /^deny /,
    ],
  ])('beside %s', async (_, spec, template, expected) => {
    const verdict = await verdictOn(withVariables({ ...spec, values: { replicaCount: 'two' } }, template));
    expect(about('field-invalid', verdict)).toEqual([expect.stringMatching(expected)]);
  });
});

describe('a template that fails', () => {
  const REQUIRED = 'user: {{ required "give a user" .Values.user }}';
  const judged = async (values, template, defaults) =>
    about('the chart fails', await verdictOn(withVariables({ values }, template, defaults)));

  test.each([
    ['an unknown value that it does not read', { host: UNKNOWN }, configMapOf(['host: {{ .Values.host }}', REQUIRED])],
    [
      'one that breaks it sooner unless it is a text',
      { host: UNKNOWN },
      configMapOf(['host: {{ b64enc .Values.host }}', REQUIRED]),
    ],
    ['a version', {}, configMapOf(['version: {{ .Capabilities.KubeVersion.Version }}', REQUIRED])],
  ])('is denied beside %s', async (_, values, template) => {
    expect(await judged(values, template)).toEqual([expect.stringMatching(/^deny render-failed: .*give a user/)]);
  });

  test.each([
    ['a switch', { enabled: UNKNOWN }, onlyIf('.Values.enabled', configMapOf([REQUIRED]))],
    ['a type', { size: UNKNOWN }, onlyIf('gt .Values.size 1.0'), { size: 1 }],
    [
      'a type, of each of two',
      { size: UNKNOWN, ports: UNKNOWN },
      `{{ range .Values.ports }}{{ end }}${onlyIf('gt .Values.size 1.0')}`,
      { ports: [] },
    ],
    [
      'a form',
      { key: UNKNOWN },
      '{{ if not (regexMatch "^[a-f]{32}$" (toString .Values.key)) }}\n{{ fail "no key" }}\n{{ end }}',
    ],
    [
      'a version',
      {},
      '{{ if semverCompare "<1.36-0" .Capabilities.KubeVersion.Version }}{{ fail "too old" }}{{ end }}',
    ],
  ])('is unchecked where it rests on %s', async (_, values, template, defaults) => {
    expect(await judged(values, template, defaults)).toEqual([
      expect.stringMatching(/^unchecked .*that may be because/),
    ]);
  });
});

test.each([
  ['deny', lineOf('.Values.enabled')],
  ['warn', onlyIf('.Values.enabled', DEPLOYMENT) + `---\n${configMapOf(['a: b'])}`],
])('a post-renderer that fails beside an unknown value: %s', async (severity, template) => {
  const postRenderers = [patching({ kind: 'Deployment' }, { op: 'remove', path: '/spec/paused' })];
  const verdict = await verdictOn(withVariables({ postRenderers, values: { enabled: UNKNOWN } }, template));
  expect(about('postrenderer-failed', verdict)).toEqual([expect.stringMatching(`^${severity} `)]);
});

describe('a new selector', () => {
  const judged = async (before, after, template) => {
    const root = await changed(withVariables({ values: before }, template), withVariables({ values: after }, template));
    return about('change-immutable', await verdictOn(root, { base: 'HEAD' }));
  };

  test('is denied beside an unknown value and an unknown Kubernetes', async () => {
    const template = lineOf('cat .Values.host .Capabilities.KubeVersion.Version');
    const verdict = await judged({ host: UNKNOWN }, { host: UNKNOWN, selector: 'shop' }, template);
    expect(verdict).toEqual([expect.stringMatching(/^deny /)]);
  });

  test('is a warning where the old side may have had it already', async () => {
    const template = DEPLOYMENT.replaceAll(
      '.Values.selector | default "app"',
      'eq (toString .Values.mode) "solo" | ternary "a" "b"',
    );
    expect(await judged({ mode: UNKNOWN }, { mode: 'solo' }, template)).toEqual([expect.stringMatching(/^warn /)]);
  });
});

test('diff shows an edit beside random text, and leaves out what is only random', async () => {
  const lines = ['noise: {{ randAlphaNum 16 | quote }}', 'mixed: "{{ .Values.host }} {{ randAlphaNum 16 }}"'];
  const withHost = (host) => withRelease({ values: { host } }, { templates: { 'map.yaml': configMapOf(lines) } });
  const { objects } = await diffIn(await changed(withHost('old'), withHost('new')));
  expect(objects.find(({ kind }) => kind === 'ConfigMap').fields.map(({ field }) => field)).toEqual(['data.mixed']);
});
