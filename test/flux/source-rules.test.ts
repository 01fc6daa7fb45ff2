import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { judgeObject } from '../../src/engine/run-rules.js';
import { chartFiles, startFlux } from '../support/flux.js';
import { startRegistry } from '../support/registry.js';
import { bucket, helmChart, helmRepository, ociRepository } from '../support/rules.js';

// What the rules on sources deny, source-controller fails on; what they pass or warn about, it takes.

let flux, registry, s3, digest;
beforeAll(async () => {
  flux = await startFlux();
  registry = await startRegistry();
  for (const version of ['1.0.0', '2.0.0']) {
    await registry.push('charts', chartFiles({ 'app/Chart.yaml': { apiVersion: 'v2', name: 'app', version } }));
  }
  const first = await reconciled(artifact({ ref: { tag: '1.0.0' } }));
  digest = first.status.artifact.revision.split('@')[1];
  s3 = createServer(answerAsEmptyBucket).listen(0, '127.0.0.1');
  await once(s3, 'listening');
});
afterAll(async () => {
  await flux?.stop();
  await registry?.stop();
  s3?.close();
});

function answerAsEmptyBucket(request, response) {
  if (request.url.includes('.sourceignore')) response.writeHead(404).end('<Error><Code>NoSuchKey</Code></Error>');
  else response.end('<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>');
}

let count = 0;
const named = () => ({ namespace: 'default', name: `source-${(count += 1)}` });
const url = (tail = '') => registry.urlOf(`charts${tail}`);
const artifact = (spec) =>
  ociRepository(
    { url: url('/app'), insecure: true, layerSelector: { operation: 'copy' }, ref: { semver: '*' }, ...spec },
    named(),
  );
const charts = (spec) => helmRepository({ url: url(), type: 'oci', insecure: true, ...spec }, named());
const bucketAt = (write) =>
  bucket({ endpoint: write(`127.0.0.1:${s3.address().port}`), insecure: true, region: 'here' }, named());

/** The object once the controller has judged it. An OCI HelmRepository has no status, so a chart stands in. */
async function reconciled(source) {
  await flux.objects.apply(source);
  let object = source;
  if (source.spec.type === 'oci') {
    object = helmChart({ chart: 'app', sourceRef: { kind: source.kind, name: source.metadata.name } }, named());
    await flux.objects.apply(object);
  }
  // The controller writes its conditions first, and the rest of the status after them.
  return flux.untilObject(
    object,
    'judged',
    (live) => live.status?.artifact || flux.condition(live, 'Ready')?.status === 'False',
  );
}

function findingsOf(object) {
  const { findings } = judgeObject({ kind: object.kind, ...object.metadata, object }, defaultPolicy);
  return findings.map(({ severity, rule }) => `${severity} ${rule}`);
}

test.each([
  ['deny oci-url', 'can only contain', () => artifact({ url: url('/app:1.0.0') })],
  ['deny oci-url', 'can only contain', () => artifact({ url: url(`/app@${digest}`) })],
  ['deny oci-url', 'can only contain', () => artifact({ url: url('/App') })],
  ['deny oci-url', 'can only contain', () => artifact({ url: url('/app').replace('oci://', 'oci://http://') })],
  ['deny oci-url', 'invalid tag', () => charts({ url: url(':1.0.0') })],
  ['deny oci-url', 'invalid repository', () => charts({ url: url('/Stable') })],
  ['deny oci-ref', 'wrong number of hex digits', () => artifact({ ref: { digest: digest.slice(0, 20) } })],
  ['deny oci-ref', 'hash', () => artifact({ ref: { digest: digest.slice('sha256:'.length) } })],
  ['warn oci-ref', 'MANIFEST_UNKNOWN', () => artifact({ ref: { tag: '1.x' } })],
  ['deny version-range', 'parse error', () => artifact({ ref: { semver: 'latest' } })],
  ['deny version-range', 'parse error', () => artifact({ ref: { semver: '>=1.0.0 && <3.0.0' } })],
  ['deny tag-filter-syntax', 'error parsing regexp', () => artifact({ ref: { semver: '*', semverFilter: '*-rc' } })],
  ['deny tag-filter-syntax', 'error parsing regexp', () => artifact({ ref: { semver: '*', semverFilter: '^(?!1)' } })],
  ['deny helm-repository-type', "cannot be used with 'default'", () => charts({ type: undefined })],
  ['deny helm-repository-type', 'invalid OCI registry URL', () => charts({ url: url().replace('oci:', 'http:') })],
  ['deny bucket-endpoint', 'fully qualified paths', () => bucketAt((host) => `http://${host}`)],
  ['deny bucket-endpoint', 'fully qualified paths', () => bucketAt((host) => `${host}/manifests`)],
])('%s: Flux fails with "%s" (%#)', async (finding, error, make) => {
  const source = make();
  expect(findingsOf(source)).toEqual([finding]);
  const ready = flux.condition(await reconciled(source), 'Ready');
  expect(ready).toMatchObject({ status: 'False', message: expect.stringContaining(error) });
});

test.each([
  [[], '2.0.0', () => artifact({})],
  [[], '1.0.0', () => artifact({ ref: { semver: '*', semverFilter: '^(?P<major>1)' } })],
  [[], 'sha256:', () => artifact({ ref: { digest, tag: '2.0.0' } })],
  [['warn oci-ref-ignored'], '2.0.0', () => artifact({ ref: { semver: '2.x', tag: '1.0.0' } })],
  [['warn oci-ref-ignored'], 'sha256:', () => artifact({ ref: { digest, semver: 'latest', semverFilter: '(' } })],
  [['warn oci-ref-ignored'], '1.0.0', () => artifact({ ref: { tag: '1.0.0', semverFilter: '(' } })],
  [[], '2.0.0', () => charts({})],
  [[], '2.0.0', () => charts({ url: url('/') })],
  [[], 'sha256:', () => bucketAt((host) => host)],
  [[], 'sha256:', () => bucketAt((host) => `${host}/`)],
])('%j: Flux takes %s (%#)', async (findings, revision, make) => {
  const source = make();
  expect(findingsOf(source)).toEqual(findings);
  const live = await reconciled(source);
  expect(flux.condition(live, 'Ready')).toMatchObject({ status: 'True' });
  expect(live.status.artifact.revision.slice(0, revision.length)).toBe(revision);
});
