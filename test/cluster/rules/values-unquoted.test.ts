import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { chart, configMapOf, RELEASE_FILE, releaseOf, verdictOn, withRelease } from '../../support/charts.js';
import { configMap } from '../../support/small-fleet.js';

const verdict = (values) =>
  verdictOn({ ...chart(), [RELEASE_FILE]: `${stringify(releaseOf())}  values:\n    ${values}\n` });

test.each([
  ['image: { tag: 1.20 }', /image.tag is read as a number, which the chart gets with other digits; quote it/],
  ['image: { tag: 0417263 }', /image.tag starts with a zero/],
  ['image: { tag: 12e3 }', /other digits/],
])('%s', async (values, message) => {
  expect(await verdict(values)).toEqual([
    expect.stringMatching(new RegExp(`^warn values-unquoted: .*${message.source}`)),
  ]);
});

test('a large tag is printed with an exponent, which no image has', async () => {
  expect(await verdict('image: { tag: 20240101 }')).toEqual([
    expect.stringMatching(/^warn image-invalid: /),
    expect.stringMatching(/^warn values-unquoted: .*prints with an exponent/),
  ]);
});

test.each([
  'image: { tag: "1.20" }',
  'image: { tag: 1.2 }',
  'replicaCount: 2.0',
  'resources: { limits: { cpu: 0.50, memory: 2000000 } }',
])('%s is as meant', async (values) => {
  expect(await verdict(values)).toEqual([]);
});

const words = { values: { country: 'CH', debug: true }, templates: {} };

test('`no` is a boolean in a ConfigMap, and stays a text in spec.values', async () => {
  const inMap = withRelease(
    { valuesFrom: [{ kind: 'ConfigMap', name: 'own' }] },
    words,
    configMap('own', { 'values.yaml': 'country: NO\ndebug: no\n' }),
  );
  expect(await verdictOn(inMap)).toEqual([
    expect.stringMatching(/country is read as a boolean; quote it @ country: NO$/),
  ]);
  const inline = {
    ...chart(words),
    [RELEASE_FILE]: `${stringify(releaseOf())}  values:\n    country: NO\n    debug: no\n`,
  };
  expect(await verdictOn(inline)).toEqual([
    expect.stringMatching(/debug reaches the chart as a text, .*write false @ debug: no$/),
  ]);
});

test('a quoted false on a switch', async () => {
  const ofChart = {
    values: { enabled: true, debug: true },
    templates: { 'a.yaml': configMapOf(['a: "{{ if .Values.enabled }}{{ .Values.debug }}{{ end }}"']) },
  };
  expect(await verdictOn(withRelease({ values: { enabled: 'false', debug: 'false' } }, ofChart))).toEqual([
    expect.stringMatching(/^warn values-unquoted: enabled reaches the chart as a text/),
  ]);
});
