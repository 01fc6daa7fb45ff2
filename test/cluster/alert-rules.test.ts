import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { Metrics } from '../../src/observe/metrics.js';
import { CHART } from '../support/installation.js';
import { mustRun, run, scratchDir } from '../support/processes.js';
import { program } from '../support/programs.js';

const scratch = scratchDir();
afterAll(scratch.remove);

async function render(values) {
  const args = ['template', 'fluxgate', CHART, '-n', 'gate', '-f', '-'];
  const stdout = await mustRun(program('helm'), args, { input: JSON.stringify(values) });
  return parseAllDocuments(stdout).map((document) => document.toJS());
}

async function rulesFor({ prometheusRule, ...values } = {}) {
  const objects = await render({ ...values, prometheusRule: { enabled: true, ...prometheusRule } });
  return objects.find(({ kind }) => kind === 'PrometheusRule').spec;
}

const DAY = 86_400;
// One sample a minute, for three hours.
const steady = (value) => `${value}x180`;
const clock = (start) => `${start}+60x180`;
const series = (name, labels = '') => `${name}{job="fluxgate"${labels && `,${labels}`}}`;

const UP = series('up');
const LEADER = series('fluxgate_leader', 'pod="a"');
const reachable = (phase) => series('fluxgate_webhook_reachable', `phase="${phase}"`);
const WATCH = series('fluxgate_watch_last_contact_timestamp_seconds', 'kind="HelmChart"');
const SERVING = series('fluxgate_certificate_expiry_timestamp_seconds', 'certificate="serving"');
const CA = series('fluxgate_certificate_expiry_timestamp_seconds', 'certificate="ca"');
const UNCHANGED = series('fluxgate_reconciler_writes_total', 'result="unchanged"');
const inApps = (name) => series(`fluxgate_${name}`, 'namespace="apps"');
const HEALTHY = {
  [UP]: steady(1),
  [LEADER]: steady(1),
  [series('fluxgate_leader', 'pod="b"')]: steady(0),
  [reachable('mutate')]: steady(1),
  [reachable('validate')]: steady(1),
  [WATCH]: clock(0),
  [SERVING]: clock(DAY / 2),
  [CA]: steady(120 * DAY),
  [series('fluxgate_reconciler_writes_total', 'result="stamped"')]: '0+5x180',
  'up{job="other"}': steady(1),
};

/** Has promtool check which alerts fire at that minute. */
async function expectFiring(rules, changes, minute, alerts) {
  const input_series = Object.entries({ ...HEALTHY, ...changes }).map(([series, values]) => ({ series, values }));
  const exp_samples = alerts.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 }));
  const expr = 'count by (alertname) (ALERTS{alertstate="firing"})';
  const tests = [{ interval: '1m', input_series, promql_expr_test: [{ expr, eval_time: `${minute}m`, exp_samples }] }];
  writeFileSync(join(scratch.path, 'rules.json'), JSON.stringify(rules));
  writeFileSync(join(scratch.path, 'test.json'), JSON.stringify({ rule_files: ['rules.json'], tests }));
  const { status, stdout, stderr } = await run(program('promtool'), ['test', 'rules', 'test.json'], {
    cwd: scratch.path,
  });
  expect(status, stdout + stderr).toBe(0);
}

const defaults = rulesFor();

test.each([
  ['a healthy install', {}, 170, []],
  ['no replica up', { [UP]: steady(0) }, 6, ['FluxgateDown']],
  ['no replica at all', { [UP]: '_x180' }, 6, ['FluxgateDown']],
  ['a restart', { [UP]: '1 0 0 0 1x20' }, 3, []],
  ['no leader', { [LEADER]: steady(0) }, 6, ['FluxgateNoLeader']],
  ['a webhook out of reach', { [reachable('validate')]: steady(0) }, 3, ['FluxgateUnreachable']],
  ['one that is back within a minute', { [reachable('validate')]: '1 0 1x180' }, 3, []],
  ['a stale watch', { [WATCH]: steady(0) }, 12, ['FluxgateWatchStale']],
  ['a serving certificate that is not renewed', { [SERVING]: steady(5 * 3600) }, 16, ['FluxgateCertificateExpiring']],
  ['a CA that is not renewed', { [CA]: steady(29 * DAY) }, 16, ['FluxgateCertificateExpiring']],
  ['stamps that do not take', { [UNCHANGED]: '0+6x180' }, 20, ['FluxgateStampsNotTaking']],
  ['one stamp that did not take', { [UNCHANGED]: '0 0 1x180' }, 20, []],
  ['an upgrade owed for a while', { [inApps('upgrades_owed')]: steady(1) }, 29, []],
  ['an upgrade owed for too long', { [inApps('upgrades_owed')]: steady(1) }, 31, ['FluxgateUpgradeOwed']],
  ['an upgrade given up', { [inApps('upgrades_failed')]: steady(1) }, 6, ['FluxgateUpgradeFailed']],
  ['values held for a while', { [inApps('values_held_back')]: steady(1) }, 119, []],
  ['values held for too long', { [inApps('values_held_back')]: steady(1) }, 121, ['FluxgateValuesHeld']],
])('%s', async (_, changes, minute, alerts) => expectFiring(await defaults, changes, minute, alerts));

test('the times are values, and a certificate from elsewhere gets a week', async () => {
  const rules = await rulesFor({ prometheusRule: { valuesHeldFor: '10m' }, tls: { mode: 'certManager' } });
  const changes = { [inApps('values_held_back')]: steady(1), [SERVING]: steady(6 * DAY) };
  await expectFiring(rules, changes, 16, ['FluxgateValuesHeld', 'FluxgateCertificateExpiring']);
});

test('the rules name only metrics that exist', async () => {
  const exported = new Metrics().registry.getMetricsAsArray().map(({ name }) => name);
  expect(exported).toEqual(expect.arrayContaining(JSON.stringify(await defaults).match(/fluxgate_\w+/g)));
});

test("the NetworkPolicy selects the pod and the port of Flux's notification-controller, and admits fluxgate's pods", async () => {
  const address = 'http://notification-controller.flux-system/';
  const objects = await render({ events: { address, networkPolicy: { enabled: true } } });
  const { metadata, spec } = objects.find(({ kind }) => kind === 'NetworkPolicy');
  const ours = objects.find(({ kind }) => kind === 'Deployment').spec.template;
  const theirs = parseAllDocuments(await mustRun(program('flux'), ['install', '--export']))
    .map((document) => document.toJS())
    .find((object) => object?.kind === 'Deployment' && object.metadata.name === 'notification-controller');

  expect(ours.spec.containers[0].args).toContain(`--events-addr=${address}`);
  expect(metadata.namespace).toBe(theirs.metadata.namespace);
  expect(theirs.spec.template.metadata.labels).toMatchObject(spec.podSelector.matchLabels);
  const [{ ports, from }] = spec.ingress;
  expect(ports[0].port).toBe(
    theirs.spec.template.spec.containers[0].ports.find(({ name }) => name === 'http').containerPort,
  );
  expect(ours.metadata.labels).toMatchObject(from[0].podSelector.matchLabels);
  expect(from[0].namespaceSelector.matchLabels).toEqual({ 'kubernetes.io/metadata.name': 'gate' });
});
