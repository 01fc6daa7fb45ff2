import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadPolicy } from '../../src/engine/policy/load.js';
import { parsePolicy } from '../../src/engine/policy/parse.js';
import { judgeObject } from '../../src/engine/run-rules.js';
import { checkTexts } from '../support/check.js';
import { startControlPlane } from '../support/control-plane.js';
import { objectsIn, pathOf } from '../support/objects.js';
import { eventually, until } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';
import {
  bucket,
  helmRepository,
  imageAutomation,
  imagePolicy,
  imageRepository,
  ociRepository,
  release,
} from '../support/rules.js';
import { installFluxgate } from '../support/webhooks.js';

let plane, objects;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
});
afterAll(() => plane?.stop());

const dryApply = (client, object, manager = 'test') =>
  client.request(
    'PATCH',
    `${pathOf(object)}?dryRun=All&force=true&fieldManager=${manager}`,
    object,
    'application/apply-patch+yaml',
  );

describe("a custom rule and the API server's ValidatingAdmissionPolicy agree", () => {
  const EXPRESSIONS = readFileSync('test/cases/cel-expressions.txt', 'utf8').trim().split('\n');
  const labelled = { namespace: 'default', labels: { team: 'shop', since: '2024-05-01', managed: 'true' } };
  const values = {
    port: '8080',
    hex: '0x10',
    empty: '',
    ratio: 0.5,
    nothing: null,
    sizes: [3, 1, 2],
    pattern: '(',
    greeting: 'a\u{1F600}b',
  };
  const stored = ociRepository({ ref: { tag: '1.2.3' } }, labelled);
  const WRITES = [
    release(
      {
        chart: undefined,
        chartRef: { kind: 'OCIRepository', name: 'basket', namespace: 'other' },
        dependsOn: [{ name: 'db' }, { name: 'cache', namespace: 'other' }],
        upgrade: { remediation: { retries: 3 } },
        values,
      },
      labelled,
    ),
    ociRepository(
      { interval: '1s', url: 'oci://other.example.org/chart', ref: { semver: '*' } },
      { namespace: 'default', name: 'bad' },
    ),
    { ...stored, spec: { ...stored.spec, interval: '600s' } },
  ];
  const requests = [];
  const seen = new Set();

  beforeAll(async () => {
    const oldObject = await objects.apply(stored);
    const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
    const { status } = await plane.api('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', review);
    for (const write of WRITES) {
      const object = await objects.apply(write, '&dryRun=All');
      const isUpdate = object.metadata.uid === oldObject.metadata.uid;
      requests.push({
        kind: object.kind,
        ...write.metadata,
        object,
        oldObject: isUpdate ? oldObject : undefined,
        user: status.userInfo,
      });
    }

    const create = (kind, plural, spec) =>
      plane.api('POST', `/apis/admissionregistration.k8s.io/v1/${plural}`, { kind, metadata: { name: 'table' }, spec });
    await create('ValidatingAdmissionPolicy', 'validatingadmissionpolicies', {
      matchConstraints: {
        resourceRules: [
          {
            apiGroups: ['*'],
            apiVersions: ['*'],
            operations: ['CREATE', 'UPDATE'],
            resources: ['helmreleases', 'ocirepositories'],
          },
        ],
      },
      // A write chooses its expression by its field manager.
      validations: ['false', ...EXPRESSIONS].map((expression, index) => ({
        expression: `request.options.fieldManager != 'case-${index}' || (${expression})`,
        message: 'it is false',
      })),
    });
    await create('ValidatingAdmissionPolicyBinding', 'validatingadmissionpolicybindings', {
      policyName: 'table',
      validationActions: ['Deny'],
    });
    await until('the policy to hold', async () => (await verdictOfApiServer(WRITES[0], 0)) === 'false');
  });
  afterAll(() => plane.api('DELETE', '/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/table'));

  async function verdictOfApiServer(write, number) {
    const { status, json } = await dryApply(plane, write, `case-${number}`);
    if (status < 300) return 'true';
    expect(json.message).toMatch(/denied request: (it is false$|expression '.*' resulted in error)/);
    return json.message.endsWith('it is false') ? 'false' : 'error';
  }

  function verdictOfRule(request, expression) {
    const rule = { id: 'ours', kinds: [request.kind], expression, message: 'it is false' };
    const policy = parsePolicy(JSON.stringify({ customRules: [rule] }), 'policy.json');
    const { findings, failures } = judgeObject(request, { ...policy, rules: policy.rules.slice(-1) });
    expect(failures).toEqual([]);
    if (findings.length === 0) return 'true';
    return findings[0].message === 'it is false' ? 'false' : 'error';
  }

  test.each(EXPRESSIONS.map((expression, index) => [expression, index + 1]))('%s', async (expression, number) => {
    const theirs = await Promise.all(WRITES.map((write) => verdictOfApiServer(write, number)));
    expect(requests.map((request) => verdictOfRule(request, expression))).toEqual(theirs);
    for (const verdict of theirs) seen.add(verdict);
  });

  test('on a table with every verdict', () => {
    expect(seen).toEqual(new Set(['true', 'false', 'error']));
  });
});

describe('one policy file judges the sources and image kinds alike in every way', () => {
  const POLICY = 'examples/policies/least-interval.yaml';
  const metadata = { namespace: 'default', name: 'hasty' };
  const FAULTY = [
    [ociRepository({ interval: '1s', url: 'oci://registry.example.com/a:1' }, metadata), 'oci-url', 'least-interval'],
    [helmRepository({ interval: '1s', type: 'oci' }, metadata), 'helm-repository-type', 'least-index-interval'],
    [bucket({ interval: '1s', endpoint: 'https://minio.example.com' }, metadata), 'bucket-endpoint', 'least-interval'],
    [imageRepository({ interval: '1s', image: 'nginx:1' }, metadata), 'image-repository-name', 'least-interval'],
    [
      imagePolicy({ interval: '1s', digestReflectionPolicy: 'Always', policy: {} }, metadata),
      'image-policy-choice',
      'least-interval',
    ],
    [imageAutomation({ interval: '1s', git: undefined }, metadata), 'image-automation-branch', 'least-interval'],
  ].map(([object, ...rules]) => ({ kind: object.kind, object, rules }));
  const rulesIn = (text = '') => [...text.matchAll(/ \(([a-z0-9-]+)\)(?="|$)/gm)].map(([, rule]) => rule);
  const renamed = (object) => ({ ...object, metadata: { ...metadata, name: 'new' } });

  let proxy, server;
  beforeAll(async () => {
    for (const { object } of FAULTY) await objects.apply(object);
    proxy = await startProxy(['--kubeconfig', plane.kubeconfig, '--policy', POLICY]);
  });
  afterAll(async () => {
    await proxy?.stop();
    await server?.stop();
  });

  async function expectOnlyNewFaultsDenied(client, { object, rules }) {
    expect(rulesIn((await dryApply(client, renamed(object))).json.message)).toEqual(rules);
    const { status, headers, json } = await dryApply(client, { ...object, spec: { ...object.spec, suspend: true } });
    expect(status).toBe(200);
    expect(rulesIn(headers.warning)).toEqual(rules);
    expect(json.metadata.annotations?.['fluxgate.dev/suspension']).toBeUndefined();
    const faster = { ...object, spec: { ...object.spec, suspend: true, interval: '1ms' } };
    expect(rulesIn((await dryApply(client, faster)).json.message)).toEqual(rules.slice(1));
  }

  test.each(FAULTY)('check: $kind', async ({ object, rules }) => {
    const { findings } = await checkTexts(JSON.stringify(object), await loadPolicy(POLICY));
    expect(findings.map(({ rule }) => rule).sort()).toEqual(rules.toSorted());
  });

  test.each(FAULTY)('the proxy: $kind', (faulty) => expectOnlyNewFaultsDenied(proxy, faulty));

  describe('with the server', () => {
    beforeAll(async () => {
      server = await installFluxgate(plane, ['--policy', POLICY]);
    });

    test.each(FAULTY)('the webhook: $kind', (faulty) => expectOnlyNewFaultsDenied(plane, faulty));

    test.each(FAULTY)('the background pass: $kind', ({ object, rules }) =>
      eventually(async () => {
        const events = await objects.eventsOf(object, 'PolicyFinding');
        expect(events.flatMap(({ message }) => rulesIn(message)).sort()).toEqual(rules.toSorted());
      }),
    );
  });
});
