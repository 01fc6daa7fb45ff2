import { describe, expect, test } from 'vitest';
import { substitute } from '../../src/builder/kustomization/substitution.js';
import { variablesOf, variableSourcesOf } from '../../src/builder/kustomization/variables.js';
import { fluxDoes } from '../../src/flux/versions/flux.js';
import { PLACEHOLDER } from '../../src/model/build.js';
import { yamlToJson } from '../../src/syntax/go-yaml/to-json.js';

const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: basket\n';
const kustomization = (postBuild) => ({ metadata: { name: 'apps', namespace: 'fleet' }, spec: { postBuild } });
const from = (...names) => names.map((name) => ({ kind: name.startsWith('secret') ? 'Secret' : 'ConfigMap', name }));

function run(data, postBuild, { sources = {}, decoy = undefined, flux = '2.9', head = HEAD } = {}) {
  const text = `${head}data:\n${data.map((line) => `  ${line}\n`).join('')}`;
  const variables = variablesOf(kustomization(postBuild), { find: ({ name }) => sources[name], decoy });
  const result = substitute({ text, value: yamlToJson(text) }, variables, fluxDoes('failsOnUndefinedVariable', flux));
  return { ...result, data: result.value.data };
}

test("sources are in the Kustomization's namespace", () => {
  expect(variableSourcesOf(kustomization({ substituteFrom: from('one') }))).toEqual([
    { kind: 'ConfigMap', namespace: 'fleet', name: 'one', optional: false },
  ]);
});

test('later sources win, inline variables win over all, and line breaks go', () => {
  const sources = { one: { data: { A: 'a1', B: 'b1', C: 'c1' } }, two: { data: { B: 'b\n2', C: 'c2' } } };
  const postBuild = { substituteFrom: from('one', 'two'), substitute: { C: 'c3' } };
  expect(run(['all: ${A} ${B} ${C} $${A}'], postBuild, { sources }).data).toEqual({ all: 'a1 b2 c3 ${A}' });
});

test('it runs only with variables or the strategy Always, and not on an object that opts out', () => {
  const data = ['a: ${A:=x}'];
  expect(run(data, undefined).substitution).toBeUndefined();
  expect(run(data, {}).data).toEqual({ a: '${A:=x}' });
  expect(run(data, { substituteStrategy: 'Always' }).data).toEqual({ a: 'x' });
  const head = `${HEAD}  labels:\n    kustomize.toolkit.fluxcd.io/substitute: disabled\n`;
  expect(run(data, { substitute: { A: 'y' } }, { head }).data).toEqual({ a: '${A:=x}' });
});

test('the result is read as YAML', () => {
  const { data, substitution } = run(['a: ${A}', 'b: ${B}', 'c: ${C}'], {
    substitute: { A: 'on', B: '1.10', C: '"1"' },
  });
  expect(data).toEqual({ a: true, b: 1.1, c: '1' });
  expect(substitution.retyped.map(({ field }) => field.join('.'))).toEqual(['data.a', 'data.b']);
});

test('an undefined variable is empty only on a Flux that is known to be lenient', () => {
  const on = (flux) => run(['a: x${U}'], { substitute: { A: 'a' } }, { flux });
  expect(on('2.8').data.a).toBe('x');
  expect(on('2.10').data.a).toBe(`x${PLACEHOLDER}`);
  expect(on('2.9').unchecked).toBeUndefined();
});

describe('unknown values', () => {
  test('a source that is not found hides every other variable, defaults too', () => {
    const { data, unchecked } = run(['a: ${A}', 'b: ${B:=x}', 'c: ${#B}'], {
      substituteFrom: from('secret'),
      substitute: { A: 'a' },
    });
    expect(data).toEqual({ a: 'a', b: PLACEHOLDER, c: PLACEHOLDER });
    expect(unchecked.reason).toMatch(/Secret fleet\/secret .*--with/);
  });

  test('an object that uses none is not unchecked', () => {
    expect(run(['a: ${A}'], { substituteFrom: from('gone'), substitute: { A: 'a' } }).unchecked).toBeUndefined();
  });

  test('an encrypted source still tells its names', () => {
    const sources = { secret: { data: { A: PLACEHOLDER } } };
    const { data, substitution } = run(['a: ${A}', 'b: ${B}'], { substituteFrom: from('secret') }, { sources });
    expect(data.a).toBe(PLACEHOLDER);
    expect(substitution.uses.map(({ state }) => state)).toEqual(['defined', 'undefined']);
  });

  test('a source that a replicator fills counts as not found', () => {
    const annotations = { 'replicator.v1.mittwald.de/replicate-from': 'fleet/all' };
    const sources = { one: { metadata: { annotations }, data: { A: 'a' } } };
    expect(run(['b: ${B}'], { substituteFrom: from('one') }, { sources }).substitution.uses[0].state).toBe('unknown');
  });
});

test("a decoy takes the place of a Secret's variables alone", () => {
  const sources = { secret: { data: { A: btoa('hunter2') }, stringData: { B: 'swordfish' } } };
  const postBuild = { substituteFrom: from('secret'), substitute: { C: 'open' } };
  const { data } = run(['a: ${A}', 'b: ${B}', 'c: ${C}'], postBuild, { sources, decoy: 'similar' });
  expect(data).toEqual({ a: 'obualy9q', b: 'zdvykmpzoq', c: 'open' });
});

describe('a failure leaves placeholders', () => {
  test('a malformed expression', () => {
    const { data, substitution } = run(['a: ${A}', 'b: ${a.b}'], { substitute: { A: '1' } });
    expect(data).toEqual({ a: PLACEHOLDER, b: PLACEHOLDER });
    expect(substitution.failures).toMatchObject([{ cause: 'expression', field: ['data', 'b'], written: '${a.b}' }]);
  });

  test('a value that breaks the YAML', () => {
    const data = ['a: ${A}', 'b: |', '  ${B}', 'c: ${B}'];
    const { failures } = run(data, { substitute: { A: 'a', B: '*.example.com' } }).substitution;
    expect(failures).toMatchObject([{ cause: 'yaml', field: ['data', 'c'], isCertain: true }]);
  });

  test('an expansion without end', () => {
    const bomb = `${'${A//a/'.repeat(20)}aa${'}'.repeat(20)}`;
    const { data, unchecked } = run([`a: ${bomb}`], { substitute: { A: 'a'.repeat(100) } });
    expect(data.a).toBe(PLACEHOLDER);
    expect(unchecked.reason).toMatch(/expand to more/);
  });
});
