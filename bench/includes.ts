import { ApiClient } from '../src/kube/api-client.js';
import { loadContext } from '../src/kube/kubeconfig.js';
import { startControlPlane } from '../test/support/control-plane.js';
import { annotation, helmChart, objectsIn, pathOf } from '../test/support/objects.js';
import { INCLUDE_DIGEST, playedFlux, REQUESTED } from '../test/support/played-flux.js';
import { until } from '../test/support/processes.js';
import { installFluxgate } from '../test/support/webhooks.js';
import { percentile } from './statistics.js';

const [COMMITS, CHARTS] = [200, 500];

export default async function includes() {
  const plane = await startControlPlane();
  const server = await installFluxgate(plane);
  const stop = new AbortController();
  try {
    const [objects, flux] = [objectsIn(plane), playedFlux(plane)];
    const { values, charts, chart, release } = await flux.chain('default');
    await flux.untilMoved(release, INCLUDE_DIGEST);

    const seen = new Map();
    let onChange = () => {};
    const client = new ApiClient(loadContext(plane.kubeconfig));
    for (const object of [charts, chart]) {
      const note = (_, live) => (seen.set(pathOf(live), live), onChange());
      client.watch(pathOf(object, ''), { query: { resourceVersion: '0' }, signal: stop.signal }, note).catch(() => {});
    }
    await until('the watches', () => seen.has(pathOf(charts)) && seen.has(pathOf(chart)));
    const when = (holds) =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error('the stamps never came')), 120_000);
        (onChange = () => holds() && (clearTimeout(timer), resolve()))();
      });
    const stampOf = (object, key = INCLUDE_DIGEST) => annotation(seen.get(pathOf(object)), key);

    // The time includes the two status writes that stand for source-controller's work.
    const commit = async (name, expected) => {
      const token = stampOf(charts, REQUESTED);
      const started = performance.now();
      await flux.fetch(values, name);
      await when(() => stampOf(charts, REQUESTED) !== token);
      await flux.fetch(charts, 'first');
      await when(() => expected.every((object) => stampOf(object) === stampOf(charts)));
      return performance.now() - started;
    };
    const times = [];
    for (let count = 0; count < COMMITS; count += 1) times.push(await commit(`commit ${count}`, [chart]));

    const many = [chart];
    while (many.length < CHARTS) many.push(await objects.apply(helmChart('default', `chart-${many.length}`)));
    await until('the new charts', () => many.every((object) => seen.has(pathOf(object))));
    const [p99, all] = [percentile(times, 0.99), await commit('fan out', many)];
    return [
      {
        name: "from the included artifact to the chart's stamp, p99",
        figure: `${p99.toFixed(0)} ms`,
        target: 'under 1 s',
        met: p99 < 1000,
      },
      {
        name: `${CHARTS} charts on one repository, all stamped`,
        figure: `${(all / 1000).toFixed(1)} s`,
        target: 'within 15 s',
        met: all <= 15_000,
      },
    ];
  } finally {
    stop.abort();
    await server.stop();
    await plane.stop();
  }
}
