import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { FLUX_KINDS } from '../../src/flux/versions/flux-kinds.js';
import { NEWEST_FLUX } from '../../src/flux/versions/flux.js';
import { REMOVED_TYPES } from '../../src/flux/versions/kubernetes-kinds.js';
import { readCluster } from '../../src/builder/api/cluster.js';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { isAtLeast, minorVersionOf } from '../../src/syntax/minor-version.js';
import { startApiFront } from '../support/api-front.js';
import { fluxCrds, startControlPlane } from '../support/control-plane.js';
import { configMap, container, cronJob, DEFINITIONS, deployment, REFUSALS, widget } from '../support/refusals.js';
import { buildRepository, checkRepository, ENTRY } from '../support/repository.js';

const IDS = [
  'namespace-not-specified',
  'api-version-not-served',
  'field-invalid',
  'value-not-string',
  'field-not-in-schema',
  'crd-rule-failed',
  'built-in-rule-failed',
  'metadata-invalid',
];
const SENT_AS_WRITTEN = ['Role', 'ClusterRole'];

let plane, cluster;
beforeAll(async () => {
  plane = await startControlPlane({ crds: [...(await fluxCrds()), ...DEFINITIONS] });
  cluster = await readCluster(plane.kubeconfig);
});
afterAll(() => plane?.stop());

/** The object's collection, as a client finds it; undefined when the API server lists no such kind. */
async function collectionOf({ apiVersion, kind, metadata }) {
  const base = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  const { json } = await plane.request('GET', base);
  const resource = json?.resources?.find((one) => one.kind === kind && !one.name.includes('/'));
  const scope = resource?.namespaced && metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  return resource && `${base}${scope}/${resource.name}`;
}

/** What kustomize-controller sends, and what the API server answers: `{ refusal }` or `{ applied }`. */
async function dryRun(written) {
  const collection = await collectionOf(written);
  if (!collection) return { refusal: 'no matches for kind' };
  const object = structuredClone(written);
  delete object.status;
  // Flux reads the labels as a map of strings, or as none, to add its own.
  if (Object.values(object.metadata.labels ?? {}).some((value) => typeof (value ?? '') !== 'string'))
    delete object.metadata.labels;

  // Flux reads a built-in kind into its Go type, as a create does when told to ignore unknown fields.
  const isTyped = !/example\.com|fluxcd\.io/.test(object.apiVersion) && !SENT_AS_WRITTEN.includes(object.kind);
  if (isTyped) {
    const { status, json, text } = await plane.request(
      'POST',
      `${collection}?dryRun=All&fieldValidation=Ignore`,
      object,
    );
    if (status >= 300 && status !== 400) return { refusal: text };
    // Its lists are then held against server-side apply's keys.
    if (status < 300) {
      // The dry run made these up.
      for (const field of ['clusterIPs', 'ipFamilies', 'ipFamilyPolicy']) delete json.spec?.[field];
      if (json.spec?.clusterIP !== 'None') delete json.spec?.clusterIP;
      if (json.kind === 'Job') json.spec = object.spec;
      return apply(collection, { ...json, metadata: object.metadata, status: undefined });
    }
  }
  return apply(collection, object);
}

async function apply(collection, object) {
  const path = `${collection}/${encodeURIComponent(object.metadata.name)}?dryRun=All&force=true&fieldManager=flux`;
  const { status, json, text } = await plane.request('PATCH', path, object, 'application/apply-patch+yaml');
  return status < 300 ? { applied: json } : { refusal: text };
}

describe('the API server', () => {
  test.each(REFUSALS)('judges $id, at $field, as the table says', async ({ wrong, right, field, isSilent }) => {
    expect((await dryRun(right)).refusal).toBeUndefined();
    const { refusal, applied } = await dryRun(wrong);
    if (!isSilent) return expect(refusal).toBeDefined();
    expect(wrong).toHaveProperty(field);
    expect(refusal).toBeUndefined();
    expect(applied).not.toHaveProperty(field);
  });

  test("refuses a custom resource's name, which is denied without the definition too", async () => {
    const object = widget({}, { name: 'new_orders' });
    expect((await dryRun(object)).refusal).toContain('RFC 1123 subdomain');
    const denialsOf = async (...objects) =>
      (await checkRepository({ [`${ENTRY}/a.yaml`]: objects })).findings.filter(({ severity }) => severity === 'deny');
    expect(await denialsOf(object)).toMatchObject([{ rule: 'metadata-invalid' }]);

    const spec = { group: 'example.com', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1 };
    const service = {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: 'v1.example.com' },
      spec,
    };
    expect(await denialsOf(object, service)).toEqual([]);
    expect(await denialsOf({ ...object, apiVersion: 'user.openshift.io/v1' })).toEqual([]);
  });

  test.each([
    [
      'refuses a time zone in a new schedule',
      cronJob({ schedule: 'CRON_TZ=UTC 0 0 * * *' }),
      'built-in-rule-failed',
      true,
    ],
    ['accepts an image that cannot be pulled', container({ image: 'app:1:2' }), 'image-invalid', false],
  ])('%s, which is a warning', async (_, written, rule, isRefused) => {
    const object = { ...written, metadata: { name: 'warned', namespace: 'default' } };
    expect((await dryRun(object)).refusal !== undefined).toBe(isRefused);
    const { findings } = await checkRepository({ [`${ENTRY}/a.yaml`]: object });
    expect(findings).toMatchObject([{ rule, severity: 'warn' }]);
  });

  test('takes for a string what is too large for a number, such as a commit or an account', async () => {
    const data = { commit: '123e4567', account: `0x${'ab'.repeat(20)}`, below: '-0x8000000000000001' };
    const lines = Object.entries(data).map(([key, value]) => `  ${key}: ${value}\n`);
    const text = `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: large, namespace: default }\ndata:\n${lines.join('')}`;
    const stdout = await plane.kubectl(['apply', '--server-side', '-o', 'json', '-f', '-'], text);
    expect(JSON.parse(stdout).data).toEqual(data);
    const files = { [`${ENTRY}/a.yaml`]: text };
    expect((await checkRepository(files)).findings).toEqual([]);
    expect((await buildRepository(files)).objects.find(({ value }) => value.data).value.data).toEqual(data);
  });

  test('refuses a null in a custom resource that exists already, too', async () => {
    const path = '/apis/example.com/v1/namespaces/default/widgets/stored?fieldManager=flux';
    await plane.api('PATCH', path, widget({ tags: ['a'] }, { name: 'stored' }), 'application/apply-patch+yaml');
    for (const spec of [{ tags: null }, { owner: null }])
      expect((await dryRun(widget(spec, { name: 'stored' }))).refusal).toContain('must be of type');
  });

  test('serves no version that the tables call removed, and each of Flux that they call served', () => {
    const isListed = (apiVersion, kind) => cluster.listed.get(apiVersion)?.some((one) => one.kind === kind) ?? false;
    const removed = REMOVED_TYPES.filter(({ release }) => isAtLeast(minorVersionOf(cluster.serverVersion), release));
    expect(removed.filter(({ apiVersion, kind }) => isListed(apiVersion, kind))).toEqual([]);

    expect(isAtLeast(NEWEST_FLUX, cluster.fluxVersion)).toBe(true);
    const installed = FLUX_KINDS.filter(({ kind }) => cluster.objects.some(({ spec }) => spec?.names?.kind === kind));
    expect(installed.length).toBeGreaterThan(5);
    for (const { group, kind, versions } of installed) {
      for (const [version, { removedIn = '99.0' }] of Object.entries(versions))
        expect(isListed(`${group}/${version}`, kind), `${kind} ${version}`).toBe(
          !isAtLeast(cluster.fluxVersion, removedIn),
        );
    }
  });

  test('gives each built-in kind the scope that fluxgate does, and each has a model', async () => {
    const { api } = await buildRepository({ [`${ENTRY}/a.yaml`]: configMap({}, { name: 'a' }) });
    const objects = [];
    for (const { group, kind, namespaced, versions } of api.kinds.filter(({ origin }) => origin === 'kubernetes')) {
      // Stable only after the API server's release.
      if (kind.startsWith('MutatingAdmissionPolicy')) continue;
      for (const version of versions.keys()) {
        const apiVersion = group ? `${group}/${version}` : version;
        expect(cluster.listed.get(apiVersion)).toContainEqual(expect.objectContaining({ kind, namespaced }));
        objects.push({ apiVersion, kind, metadata: { name: version } });
      }
    }
    expect(objects.length).toBeGreaterThan(50);
    expect((await buildRepository({ [`${ENTRY}/all.yaml`]: objects })).unchecked).toEqual([]);
  });
});

describe.each([
  [
    'the repository and the flux program',
    () => ({ fluxVersion: cluster.fluxVersion, kubeVersion: minorVersionOf(cluster.serverVersion) }),
  ],
  ['--kubeconfig', () => ({ kubeconfig: plane.kubeconfig })],
])('with schemas from %s', (source, flags) => {
  async function findingsOn(side) {
    const files = Object.fromEntries(REFUSALS.map((entry) => [`${ENTRY}/${entry.id}.yaml`, entry[side]]));
    if (source !== '--kubeconfig') files[`${ENTRY}/definitions.yaml`] = DEFINITIONS;
    // Other rules would take some of these findings.
    const policy = { ...defaultPolicy, levelOf: ({ id, severity }) => (IDS.includes(id) ? severity : 'off') };
    const { findings } = await checkRepository(files, { ...flags(), policy });
    return findings.map(({ file, severity, rule, field }) => `${file} ${severity} ${rule} ${field}`).sort();
  }

  test('each wrong object gives its one finding', async () => {
    const expected = REFUSALS.map(
      ({ id, isSilent, rule, field }) => `${ENTRY}/${id}.yaml ${isSilent ? 'warn' : 'deny'} ${rule} ${field}`,
    );
    expect(await findingsOn('wrong')).toEqual(expected.sort());
  });

  test('no right twin gives any', async () => {
    expect(await findingsOn('right')).toEqual([]);
  });
});

describe('reading a cluster', () => {
  test('takes versions, definitions, namespaces and all pages of ConfigMaps, by GET and with no Secret', async () => {
    const namespace = await plane.namespace();
    const create = (_, count) =>
      plane.api('POST', `/api/v1/namespaces/${namespace}/configmaps`, { metadata: { name: `c${count}` } });
    await Promise.all(Array.from({ length: 120 }, create));
    const front = await startApiFront(plane);
    onTestFinished(() => front.stop());
    front.intercept = ({ path }) => (path === '/apis/batch/v1' ? { status: 503 } : undefined);

    const facts = await readCluster(front.kubeconfig);
    const { major, minor } = await plane.api('GET', '/version');
    expect(facts).toMatchObject({
      serverVersion: expect.stringContaining(`v${major}.${minor}.`),
      fluxVersion: expect.stringMatching(/^2\.\d+$/),
    });
    expect(facts.unread).toEqual([]);
    expect(facts.objects.filter(({ metadata }) => metadata.namespace === namespace)).toHaveLength(120);
    expect(new Set(facts.objects.map(({ kind }) => kind))).toEqual(
      new Set(['CustomResourceDefinition', 'Namespace', 'ConfigMap']),
    );
    expect(facts.listed.has('batch/v1')).toBe(true);
    expect(facts.listed.get('batch/v1')).toBeUndefined();
    expect(front.calls.filter(({ method, path }) => method !== 'GET' || path.includes('secrets'))).toEqual([]);
  });

  test('names what a tenant may not read, and goes on', async () => {
    const namespace = await plane.namespace();
    const inNamespace = (...args) => plane.kubectl(['create', '-n', namespace, ...args]);
    await inNamespace('serviceaccount', 'tenant');
    await inNamespace('configmap', 'settings');
    await inNamespace('role', 'reader', '--verb=list', '--resource=configmaps');
    await inNamespace('rolebinding', 'reader', '--role=reader', `--serviceaccount=${namespace}:tenant`);
    const kubeconfig = plane.kubeconfigFor(
      { token: await plane.serviceAccountToken(namespace, 'tenant') },
      { namespace },
    );
    await expect.poll(async () => (await readCluster(kubeconfig)).objects).toMatchObject([{ kind: 'ConfigMap' }]);

    const objects = [widget({}, { name: 'a', namespace: undefined }), deployment({}, { name: 'a' })];
    objects[1].apiVersion = 'apps/v1beta3';
    const { findings, unchecked } = await checkRepository(
      { [`${ENTRY}/a.yaml`]: objects },
      { kubeconfig, offline: false },
    );
    // The list of APIs is open to all, and gives scopes and versions.
    expect(
      findings
        .filter(({ severity }) => severity === 'deny')
        .map(({ rule }) => rule)
        .sort(),
    ).toEqual(['api-version-not-served', 'namespace-not-specified']);
    expect(unchecked.map(({ kind, namespace, name }) => [kind, namespace, name].join('/')).sort()).toEqual([
      'ConfigMap//',
      'ConfigMap/flux-system/',
      'CustomResourceDefinition//',
      'CustomResourceDefinition//example.com',
      'Namespace//',
    ]);
  });

  test('fails on credentials that are refused', async () => {
    await expect(readCluster(plane.kubeconfigFor({ token: 'stale' }))).rejects.toThrow(
      `cannot read the cluster at ${plane.url}: Unauthorized`,
    );
  });
});
