import { afterAll, beforeAll, expect, test } from 'vitest';
import { startChartServer } from '../../support/chart-server.js';
import { chart, fromChart, fromRepository, helmRepository, verdictOn, withRelease } from '../../support/charts.js';

let server;
beforeAll(async () => {
  server = await startChartServer();
  for (const version of ['0.9.0', '1.0.0', '1.1.0', '1.10.0', '2.0.0', '3.0.0'])
    await server.publish(chart({ version }));
});
afterAll(() => server.stop());

const served = (spec, ofRepository) =>
  verdictOn(withRelease(spec, {}, helmRepository({ url: server.url, ...ofRepository })), { offline: false });

test.each([
  [
    '1.2.0',
    /^deny chart-not-found: .* no version "1.2.0" of app; the nearest are 1.0.0, 1.1.0, 1.10.0, 2.0.0 @ version: 1.2.0$/,
  ],
  ['^4', /the nearest are 2.0.0, 3.0.0 @ version/],
])('the version %s, with the nearest', async (version, message) => {
  expect(await served(fromRepository(version))).toEqual([expect.stringMatching(message)]);
});

test('a chart, which only warns where Flux has a login of its own', async () => {
  const spec = fromRepository('1.0.0', { chart: 'apq' });
  expect(await served(spec)).toEqual([expect.stringMatching(/^deny .*no chart "apq"; write "app" @ chart: apq/)]);
  expect(await served(spec, { secretRef: { name: 'login' } })).toEqual([
    expect.stringMatching(/^warn chart-not-found/),
  ]);
});

test('a folder that only holds charts', async () => {
  const files = { ...withRelease(fromChart({ chart: './charts' })), ...chart({}, 'charts/web') };
  expect(await verdictOn(files)).toEqual([
    'deny chart-not-found: charts has no Chart.yaml; write "./charts/web" @ chart: ./charts',
  ]);
});

test("a dependency's version, at its line in Chart.yaml", async () => {
  const files = withRelease({}, { dependencies: [{ name: 'app', version: '7.x', repository: server.url }] });
  expect(await verdictOn(files, { offline: false })).toEqual([
    expect.stringMatching(/^deny chart-not-found: .* @ version: 7.x$/),
  ]);
});

test('a suspended release only warns', async () => {
  expect(await verdictOn(withRelease({ suspend: true, ...fromChart({ chart: './absent' }) }))).toEqual([
    expect.stringMatching(/^warn /),
  ]);
});

test("a chart's name in place of its path", async () => {
  const files = { ...withRelease(fromChart({ chart: 'web' })), ...chart({}, 'charts/web') };
  expect(await verdictOn(files)).toEqual([expect.stringMatching(/^deny .* write ".\/charts\/web" @ chart: web$/)]);
});
