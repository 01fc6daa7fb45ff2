import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadPolicy } from '../../../../src/engine/policy/load.js';
import { builtInRules } from '../../../../src/engine/rules.js';
import { judgeObject } from '../../../../src/engine/run-rules.js';
import { kindOf } from '../../../../src/flux/kinds.js';
import {
  bucket,
  GIT_CHART,
  gitRepository,
  helmRepository,
  imageAutomation,
  imagePolicy,
  imageRepository,
  kustomization,
  ociRepository,
  release,
  releaseOfChart,
} from '../../../support/rules.js';

const placed = (namespace, object) => ({ ...object, metadata: { ...object.metadata, namespace } });
const inProduction = (object) => placed('shop-prod', object);
const tenant = (make, spec) => make({ serviceAccountName: 'shop', ...spec });
const OTHER = { kind: 'GitRepository', name: 'a', namespace: 'other' };
const KEYS = { secretRef: { name: 'keys' } };
const RETRIES = { remediation: { retries: 3 } };

// By policy: an object, and then the rules that deny it.
const CASES = {
  'allowed-registries': [
    [ociRepository()],
    [helmRepository()],
    [imageRepository()],
    [ociRepository({ url: 'oci://registry.example.com.other.example/a' }), 'registry-allowed'],
    [helmRepository({ url: 'https://charts.example.com@other.example' }), 'registry-allowed'],
    [imageRepository({ image: 'nginx' }), 'image-registry-allowed'],
  ],
  'tenant-isolation': [
    [tenant(release, { targetNamespace: 'shop', dependsOn: [{ name: 'a' }, { name: 'b', namespace: 'shop' }] })],
    [tenant(kustomization)],
    [imagePolicy()],
    [placed('flux-system', kustomization({ sourceRef: OTHER, targetNamespace: 'shop' }))],
    [tenant(kustomization, { sourceRef: OTHER }), 'tenant-source'],
    [imageAutomation({ sourceRef: OTHER }), 'tenant-source'],
    [tenant(release, { chart: { spec: { sourceRef: OTHER } } }), 'tenant-chart-source'],
    [tenant(release, { chart: undefined, chartRef: OTHER }), 'tenant-chart-ref'],
    [imagePolicy({ imageRepositoryRef: OTHER }), 'tenant-image-repository'],
    [tenant(release, { dependsOn: [{ name: 'a' }, OTHER] }), 'tenant-dependency'],
    [tenant(release, { targetNamespace: 'other', storageNamespace: 'other' }), 'tenant-target', 'tenant-storage'],
    [release({ serviceAccountName: '' }), 'tenant-service-account'],
  ],
  'pinned-versions': [
    [releaseOfChart({ version: '*' })],
    [inProduction(releaseOfChart({ version: '1.2.3-rc.1' }))],
    [inProduction(releaseOfChart(GIT_CHART))],
    [inProduction(ociRepository({ ref: { tag: 'v1.2.3' } }))],
    [inProduction(ociRepository({ ref: { digest: 'sha256:1', semver: '*' } }))],
    [inProduction(gitRepository({ ref: { tag: 'v1' } }))],
    [inProduction(release()), 'chart-version-pinned'],
    [inProduction(releaseOfChart({ version: '1.2.x' })), 'chart-version-pinned'],
    [inProduction(ociRepository()), 'artifact-version-pinned'],
    [inProduction(ociRepository({ ref: { tag: 'latest', digest: '' } })), 'artifact-version-pinned'],
    [inProduction(ociRepository({ ref: { tag: '1.2.3', semver: '*' } })), 'artifact-version-pinned'],
    [inProduction(gitRepository({ ref: { branch: 'main' } })), 'git-version-pinned'],
    [inProduction(gitRepository({ ref: { tag: 'v1', name: 'refs/heads/main' } })), 'git-version-pinned'],
  ],
  'verified-sources': [
    [gitRepository({ verify: KEYS })],
    [ociRepository({ verify: { matchOIDCIdentity: [{ issuer: 'a', subject: 'b' }] } })],
    [releaseOfChart({ verify: KEYS })],
    [helmRepository({ type: 'oci', url: 'oci://registry.example.com' })],
    [gitRepository(), 'git-verified'],
    [ociRepository({ verify: { provider: 'cosign' } }), 'artifact-verified'],
    [release(), 'chart-verified'],
    [helmRepository(), 'chart-repository-verifiable'],
  ],
  'least-interval': [
    [release({ interval: '300s' })],
    [imagePolicy()],
    [helmRepository({ url: 'oci://registry.example.com', interval: undefined })],
    [bucket({ interval: '4m59s' }), 'least-interval'],
    [helmRepository({ interval: undefined }), 'least-index-interval'],
    [releaseOfChart({ interval: '1m' }), 'least-chart-interval'],
  ],
  'required-remediation': [
    [release({ install: RETRIES, upgrade: { remediation: { retries: -1 } } })],
    [release({ install: { strategy: { name: 'RetryOnFailure' } }, upgrade: RETRIES })],
    [release(), 'install-remediated', 'upgrade-remediated'],
    [release({ install: RETRIES, upgrade: { remediation: { retries: 0 } } }), 'upgrade-remediated'],
  ],
};

describe.each(Object.entries(CASES))('%s', async (name, cases) => {
  const policy = await loadPolicy(`examples/policies/${name}.yaml`);
  const rules = policy.rules.filter((rule) => !builtInRules.includes(rule));

  test.each(cases)('case %#', (object, ...denying) => {
    const { findings, failures } = judgeObject(
      { kind: kindOf(object), ...object.metadata, object },
      { ...policy, rules },
    );
    expect(failures).toEqual([]);
    expect(findings.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(denying.map((id) => `deny ${id}`));
    for (const { message } of findings) expect(message).not.toContain('could not be evaluated');
  });

  test('each rule denies a case', () => {
    expect(new Set(cases.flatMap(([, ...ids]) => ids))).toEqual(new Set(rules.map(({ id }) => id)));
  });
});

test('the manual lists every example', () => {
  const manual = readFileSync('docs/policy.md', 'utf8');
  for (const file of readdirSync('examples/policies')) expect(manual).toContain(`examples/policies/${file}`);
});
