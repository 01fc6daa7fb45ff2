import { describe, expect, test } from 'vitest';
import { Artifact } from '../../../src/builder/artifact.js';
import { fileWith } from '../../../src/builder/charts/chart.js';
import { Inputs, readConfig } from '../../../src/builder/kustomize/inputs.js';
import { CannotCheck } from '../../../src/builder/stop.js';

const URL = 'https://files.example.com/a.yaml';
const plugin = (kind, fields) => ({ apiVersion: 'builtin', kind, metadata: { name: 'p' }, ...fields });

function inputsOf(files) {
  const textOf = (content) => (typeof content === 'string' ? content : JSON.stringify(content));
  const regular = new Map(Object.entries(files).map(([path, one]) => [path, fileWith(path, textOf(one), 'a test')]));
  const artifact = new Artifact({ regular, links: new Set() }, {});
  return new Inputs(artifact, readConfig(artifact, 'kustomization.yaml'), { offline: true });
}

const running = (content, files = {}) =>
  inputsOf({ 'kustomization.yaml': { transformers: ['p.yaml'] }, 'p.yaml': content, ...files });

describe.each([
  ['targetFilePath', (name) => plugin('ValueAddTransformer', { targetFilePath: name })],
  ['TARGETFILEPATH', (name) => plugin('ValueAddTransformer', { TARGETFILEPATH: name })],
  ['path', (name) => plugin('PatchJson6902Transformer', { path: name })],
  ['paths', (name) => plugin('PatchStrategicMergeTransformer', { paths: [name] })],
  ['replacements', (name) => plugin('ReplacementTransformer', { replacements: [{ path: name }] })],
  ['files', (name) => plugin('SecretGenerator', { files: [`key=${name}`] })],
  ['envs', (name) => plugin('ConfigMapGenerator', { envs: [name] })],
  ['path in a list', (name) => ({ kind: 'PluginList', items: [plugin('PatchTransformer', { path: name })] })],
])("a plugin's %s", (_, naming) => {
  test.each([URL, '/outside/a.yaml', '../a.yaml'])('is not run for %s', (name) => {
    expect(() => running(naming(name))).toThrow(CannotCheck);
  });

  test('gets its file', () => {
    expect([...running(naming('a.yaml'), { 'a.yaml': {} }).files.keys()]).toContain('a.yaml');
  });
});

describe('kustomize is not given the value of', () => {
  const passedOn = (content) => JSON.parse(running(content).rewritten.get('p.yaml'));

  test("a plugin's unknown field", () => {
    const given = passedOn(plugin('PatchTransformer', { patch: 'a', patchUrl: URL }));
    expect(given).toEqual(plugin('PatchTransformer', { patch: 'a', patchUrl: null }));
  });

  test.each(['LaterTransformer', 'HelmChartInflationGenerator'])('any field of a %s', (kind) => {
    expect(passedOn(plugin(kind, { valuesFile: URL }))).toEqual(plugin(kind, { valuesFile: null }));
  });

  test("a kustomization's unknown field, whose key it must still refuse", () => {
    const { root } = inputsOf({ 'kustomization.yaml': { later: [URL], patches: [{ patch: 'a', url: URL }] } });
    expect(root.value).toEqual({ later: null, patches: [{ patch: 'a', url: null }] });
  });
});

test('data that only looks like a file reaches kustomize as it is', () => {
  const annotating = plugin('AnnotationsTransformer', { annotations: { path: '/metrics', env: URL } });
  expect(JSON.parse(running(annotating).rewritten.get('p.yaml'))).toEqual(annotating);
});

test('a path that kustomize would read as a plugin is not passed on', () => {
  const entry = `${JSON.stringify(plugin('PatchTransformer', { path: '/outside/a.yaml' }))}\n---\n[]`;
  const files = { 'kustomization.yaml': { transformers: [entry] }, [entry]: plugin('PatchTransformer') };
  expect(() => inputsOf(files)).toThrow('by a path with a colon');
});

describe('bases', () => {
  const chain = (length, resourcesAt) => {
    const levels = Array.from({ length }, (_, at) => [`b${at}/kustomization.yaml`, { resources: resourcesAt(at + 1) }]);
    const ends = { 'kustomization.yaml': { resources: ['b0'] }, [`b${length}/kustomization.yaml`]: {} };
    return inputsOf({ ...ends, ...Object.fromEntries(levels) });
  };

  test('in diamonds are each read once', () => {
    expect(chain(60, (next) => [`../b${next}`, `../b${next}/`]).configs).toHaveLength(62);
  });

  test('in a long chain are past the limit', () => {
    expect(() => chain(200, (next) => [`../b${next}`])).toThrow('more than 100 bases deep');
  });
});
