import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { fluxCrds } from '../support/control-plane.js';
import { startFlux } from '../support/flux.js';
import { gitRepository, pathOf } from '../support/objects.js';
import { eventually } from '../support/processes.js';
import { applying, buildRepository, checkRepository } from '../support/repository.js';

// Each row is one folder and one Kustomization, in a namespace of its own. The real kustomize-controller applies them all
// from one repository, and fluxgate builds the same commit.

const map = (name, data, metadata) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata }, data });
const withData = (lines) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n${lines.map((line) => `  ${line}\n`).join('')}`;
const adding = (key, value) => ({
  target: { kind: 'ConfigMap' },
  patch: JSON.stringify([{ op: 'add', path: `/data/${key}`, value }]),
});
const substituting = (substitute, more) => ({ postBuild: { substitute, ...more } });
const source = (name) => ({ sourceRef: { kind: 'GitRepository', name } });
const ofFile = (file) => ({ configMapGenerator: [{ name: 'made', files: [file] }] });
const pod = (...images) => ({
  apiVersion: 'v1',
  kind: 'PodTemplate',
  metadata: { name: 'pod' },
  template: { spec: { containers: images.map((image, position) => ({ name: `c${position}`, image })) } },
});
const A = { 'a.yaml': map('a', { key: 'value' }) };
const COMPONENT = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };
const CIPHERTEXT = 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]';
const encrypted = (field) => ({
  'a.yaml': {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'a' },
    [field]: { key: CIPHERTEXT },
    sops: { mac: CIPHERTEXT },
  },
});

const APPLIED = {
  generated: [
    {
      ...A,
      'deep/b.yml': map('b'),
      'c.json': map('c'),
      'own/kustomization.yaml': { resources: ['d.yaml'] },
      'own/d.yaml': map('d'),
      'own/e.yaml': map('e'),
    },
  ],
  list: [{ 'a.yaml': { apiVersion: 'v1', kind: 'List', items: [map('a'), map('b')] } }],
  replaced: [
    { ...A, 'kustomization.yaml': { resources: ['a.yaml'], namespace: 'own', namePrefix: 'own-', nameSuffix: '-own' } },
    { namePrefix: 'flux-' },
  ],
  appended: [
    {
      ...A,
      'kustomization.yaml': { resources: ['a.yaml'], patches: [adding('order', 'own'), adding('own', 'kept')] },
      'part/kustomization.yaml': { ...COMPONENT, patches: [adding('part', 'added')] },
    },
    { patches: [adding('order', 'flux')], components: ['part', 'absent'], ignoreMissingComponents: true },
  ],
  images: [
    {
      'pod.yaml': pod('one:1', 'two:1', 'three:1'),
      'kustomization.yaml': {
        resources: ['pod.yaml'],
        images: [
          { name: 'one', newName: 'own', newTag: '2' },
          { name: 'two', newTag: '2' },
        ],
      },
    },
    {
      images: [
        { name: 'one', newTag: '3' },
        { name: 'two', newName: 'flux' },
        { name: 'three', newTag: '3' },
      ],
    },
  ],
  lenient: [
    {
      'pod.yaml': pod('one:1'),
      'kustomization.yaml': 'Resources: [pod.yaml]\nunknown: 1\nimages: [{name: one, newTag: 1.20, tag: 2}]',
    },
  ],
  'only-generator': [{ 'kustomization.yaml': ofFile('../generated/a.yaml') }],
  origins: [A, { buildMetadata: ['originAnnotations'] }],
  substituted: [
    {
      'a.yaml': withData([
        'plain: a-${A}',
        'escaped: $${A} $$ $A',
        'default: ${U:=d}-${A:+x}-${U:+x}',
        'edited: ${A^^}${A:1:2}${A/l/L}',
        'order: x${INLINE}${FROM}',
      ]),
    },
    substituting(
      { A: 'alpha', INLINE: 'inline' },
      {
        substituteFrom: [{ kind: 'ConfigMap', name: 'variables' }],
      },
    ),
  ],
  typed: [
    {
      'a.yaml': {
        apiVersion: 'v1',
        kind: 'PodTemplate',
        metadata: { name: 'pod' },
        template: {
          spec: { ...pod('a').template.spec, hostNetwork: '${FLAG}', terminationGracePeriodSeconds: '${NUMBER}' },
        },
      },
    },
    substituting({ FLAG: 'on', NUMBER: '7' }),
  ],
  'no-variables': [{ 'a.yaml': withData(['key: ${A:=default}']) }, substituting({})],
  always: [{ 'a.yaml': withData(['key: ${A:=default}']) }, substituting({}, { substituteStrategy: 'Always' })],
  disabled: [
    { 'a.yaml': map('a', { key: '${A}' }, { annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } }) },
    substituting({ A: 'a' }),
  ],
  metadata: [
    { 'a.yaml': map('a', {}, { labels: { team: 'own', kept: 'own' } }) },
    { ...substituting({ A: 'a' }), commonMetadata: { labels: { team: 'flux' }, annotations: { note: '${A}' } } },
  ],
  'spec-ignore': [
    { ...A, 'skipped.yaml': 'stray: yes', 'made/logo.png': 'image', 'made/kustomization.yaml': ofFile('logo.png') },
    source('ignoring'),
  ],
  'default-ignore': [{ ...A, '.sops.yaml': 'stray: yes', '.github/ci.yaml': 'stray: yes' }],
  'dropped-labels': [
    {
      'a.yaml': [map('a', {}, { labels: { number: 1, text: 'a' } }), map('b', {}, { labels: { empty: null } })]
        .map((one) => stringify(one))
        .join('---\n'),
    },
    { commonMetadata: { annotations: {} } },
  ],
  'dropped-annotations': [
    { 'a.yaml': map('a', {}, { annotations: { number: '${A}', text: 'a' } }) },
    { ...substituting({ A: '1' }), commonMetadata: { annotations: { team: 'shop' } } },
  ],
  'at-sign': [
    {
      'kustomization.yaml': { resources: ['a@v1/b'] },
      'a@v1/b/kustomization.yaml': { resources: ['a.yaml'] },
      'a@v1/b/a.yaml': map('a'),
    },
  ],
  'only-component': [{ 'README.md': 'Empty.' }, { components: ['../with-part/part'] }],
  'with-part': [
    {
      'kustomization.yaml': { components: ['part'] },
      'part/kustomization.yaml': { ...COMPONENT, resources: ['a.yaml'] },
      'part/a.yaml': map('a'),
    },
  ],
  fraction: [
    {
      'pod.yaml': pod('one:1'),
      'kustomization.yaml': 'resources: [pod.yaml]\nimages: [{name: one, newTag: 1.23456789}]',
    },
  ],
  'decrypt-disabled': [
    {
      'a.yaml': {
        ...encrypted('stringData')['a.yaml'],
        metadata: { name: 'a', annotations: { 'kustomize.toolkit.fluxcd.io/decrypt': 'disabled' } },
      },
    },
    { decryption: { provider: 'sops' } },
  ],
  linked: [A],
  included: [{ 'kustomization.yaml': { resources: ['../../copy'] } }, source('including')],
  ciphertext: [encrypted('stringData')],
};

const FAILING = {
  stray: [{ ...A, 'values.yaml': 'replicas: 2' }],
  'no-path': [{}, { path: './absent' }],
  'ignored-image': [{ 'logo.png': 'image', 'kustomization.yaml': ofFile('logo.png') }],
  'listed-link': [{ 'kustomization.yaml': { resources: ['../linked/link.yaml'] } }],
  outside: [{ 'kustomization.yaml': { resources: ['../../../a.yaml'] } }],
  'strict-base': [
    { 'kustomization.yaml': { resources: ['base'] }, 'base/kustomization.yaml': 'resources: []\nunknown: 1' },
  ],
  'bad-patch': [
    A,
    { patches: [{ target: { kind: 'ConfigMap' }, patch: '[{"op": "replace", "path": "/x/y", "value": 1}]' }] },
  ],
  undefined: [{ 'a.yaml': withData(['key: a${U}']) }, substituting({ A: 'a' })],
  'not-bash': [{ 'a.yaml': withData(['key: a${A-d}']) }, substituting({ A: 'a' })],
  retyped: [{ 'a.yaml': withData(['key: "${A}"']) }, substituting({ A: 'on' })],
  'two-files': [
    { ...A, 'kustomization.yaml': { resources: ['a.yaml'] }, 'kustomization.yml': { resources: ['a.yaml'] } },
  ],
  'latin-1': [{ ...A, 'kustomization.yaml': Buffer.from('# Ren\xe9\nresources: [a.yaml]\n', 'latin1') }],
  'remote-component': [A, { components: ['https://git.example/parts'], ignoreMissingComponents: true }],
  'file-as-component': [A, { components: ['a.yaml'], ignoreMissingComponents: true }],
  'as-git-address': [
    {
      'kustomization.yaml': { resources: ['a@v1/b/c'] },
      'a@v1/b/c/kustomization.yaml': { resources: ['a.yaml'] },
      'a@v1/b/c/a.yaml': map('a'),
    },
  ],
  'same-name': [{ ...A, 'b.yaml': map('${A}') }, substituting({ A: 'a' })],
  'no-api-version': [{ 'a.yaml': 'kind: ConfigMap\nmetadata: { name: a }' }],
  'encrypted-data': [encrypted('data')],
};

const ROWS = { ...APPLIED, ...FAILING };
const FLAGS = { fluxVersion: '2.9', offline: false };

let flux, root, build, findings;
beforeAll(async () => {
  // These fields are Flux 2.9's, as is the controller.
  const crds = await fluxCrds();
  const { properties } = crds.find(({ spec }) => spec.names.kind === 'Kustomization').spec.versions[0].schema
    .openAPIV3Schema.properties.spec;
  properties.buildMetadata = { type: 'array', items: { type: 'string' } };
  properties.postBuild.properties.substituteStrategy = { type: 'string' };
  flux = await startFlux({ crds });

  const repository = (name, spec) => gitRepository('flux-system', name, { url: flux.git.urlOf('fleet'), ...spec });
  // It gives itself a patch, which only its next run applies.
  const second = { ...adding('second', 'run'), target: { kind: 'ConfigMap', name: 'variables' } };
  const patch = JSON.stringify([{ op: 'add', path: '/spec/patches/-', value: second }]);
  const patches = [{ target: { kind: 'Kustomization', name: 'flux-system' }, patch }];
  const bootstrap = [repository('flux-system'), applying('flux-system', './clusters/prod', { patches })];
  const namespaces = ['flux-system', ...Object.keys(ROWS)].map((name) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name },
  }));
  const entry = [
    ...bootstrap,
    ...namespaces,
    repository('ignoring', { ignore: 'skipped.yaml' }),
    repository('including', { include: [{ repository: { name: 'library' }, fromPath: 'base', toPath: 'copy' }] }),
    repository('library', { url: flux.git.urlOf('library') }),
    map('variables', { INLINE: 'lost', FROM: 'from\nmap' }, { namespace: 'flux-system' }),
    ...Object.entries(ROWS).map(([name, [, spec]]) =>
      applying(name, `./rows/${name}`, { targetNamespace: name, ...spec }),
    ),
  ];
  const files = {
    'clusters/prod/all.yaml': entry.map((object) => stringify(object, { version: '1.1' })).join('---\n'),
    // A parent's patch on one of its children.
    'clusters/prod/kustomization.yaml': {
      resources: ['all.yaml'],
      patches: [
        {
          target: { kind: 'Kustomization', name: 'list' },
          patch: JSON.stringify([{ op: 'add', path: '/spec/nameSuffix', value: '-patched' }]),
        },
      ],
    },
  };
  for (const [name, [own]] of Object.entries(ROWS)) {
    for (const [path, content] of Object.entries(own)) files[`rows/${name}/${path}`] = content;
  }
  await flux.git.commit('library', {
    'base/kustomization.yaml': { resources: ['a.yaml'] },
    'base/a.yaml': map('from-library'),
  });
  await flux.git.commit('fleet', files);
  root = (await flux.git.git('fleet', ['rev-parse', '--show-toplevel'])).trim();
  symlinkSync('../generated/deep/b.yml', join(root, 'rows/linked/link.yaml'));
  await flux.git.commit('fleet', {});
  await flux.git.git('fleet', ['remote', 'add', 'origin', flux.git.urlOf('fleet')]);

  await flux.plane.api('POST', '/api/v1/namespaces', namespaces[0]);
  for (const object of bootstrap) await flux.objects.apply(object);
  build = await buildRepository(root, FLAGS);
  ({ findings } = await checkRepository(root, FLAGS));
});
afterAll(() => flux?.stop());

const builtAs = (name) => build.kustomizations.find(({ value }) => value.metadata.name === name);
const denialsFor = (name) =>
  findings.filter((finding) => finding.severity === 'deny' && (finding.namespace === name || finding.name === name));

/** The Kustomization once the controller has got past its source. */
async function reconciled(name) {
  let live;
  await eventually(async () => {
    live = await flux.objects.get(applying(name));
    const { status, message } = flux.condition(live, 'Ready');
    // The controller writes the conditions first, and the inventory after them.
    expect(status === 'False' || live.status.inventory).toBeTruthy();
    expect(message).not.toMatch(/^Source|artifact not found|not found, retrying/);
  });
  return live;
}

/** Without what the API server adds. */
function asApplied({ metadata: { name, namespace, labels, annotations }, data, template }) {
  const containers = template?.spec.containers.map(({ name, image }) => ({ name, image }));
  const pod = template && {
    containers,
    hostNetwork: template.spec.hostNetwork,
    grace: template.spec.terminationGracePeriodSeconds ?? 30,
  };
  return { name, namespace, labels, annotations, data: data && Object.keys(data).length > 0 ? data : undefined, pod };
}

describe('build equals what kustomize-controller applies', () => {
  test.each(Object.keys(APPLIED))('%s', async (name) => {
    const live = await reconciled(name);
    expect(flux.condition(live, 'Ready')).toMatchObject({ status: 'True' });
    const values = builtAs(name).objects.map(({ value }) => value);
    const ids = values.map(({ kind, metadata }) => `${metadata.namespace}_${metadata.name}__${kind}`);
    expect(ids).not.toEqual([]);
    expect(ids.sort()).toEqual(live.status.inventory.entries.map(({ id }) => id).sort());
    for (const value of values) {
      const expected = value.stringData ? { ...value, data: { key: btoa(value.stringData.key) } } : value;
      expect(asApplied(await flux.plane.api('GET', pathOf(value)))).toEqual(asApplied(expected));
    }
    expect(denialsFor(name)).toEqual([]);
  });
});

test('a root goes by the spec that it gives itself', async () => {
  const { value } = builtAs('flux-system').objects.find((object) => object.value.metadata.name === 'variables');
  await expect.poll(async () => (await flux.plane.api('GET', pathOf(value))).data.second).toBe('run');
  expect(value.data.second).toBe('run');
});

describe('what kustomize-controller fails on is denied, once', () => {
  test.each(Object.keys(FAILING))('%s', async (name) => {
    expect(flux.condition(await reconciled(name), 'Ready')).toMatchObject({ status: 'False' });
    expect(denialsFor(name)).toHaveLength(1);
  });
});
