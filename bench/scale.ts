import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { POST_RENDER_STRATEGY } from '../src/flux/annotations.js';
import { startControlPlane } from '../test/support/control-plane.js';
import { startFluxgate } from '../test/support/fluxgate.js';
import { chartTemplate, gitRepository, helmChart, objectsIn } from '../test/support/objects.js';
import { playedFlux } from '../test/support/played-flux.js';
import { until } from '../test/support/processes.js';
import { KINDS, overListing, timeListing } from './listing.js';
import { measureStatus } from './status.js';
import { sampleRelease, TEN_CEL_RULES } from './workload.js';

export default async function scale() {
  const plane = await startControlPlane();
  const [objects, flux] = [objectsIn(plane), playedFlux(plane)];
  let made = 0;
  const grow = async (total) => {
    while (made < total) {
      const [name, serial] = [`app-${made}`, `${made++}`];
      const chart = chartTemplate({ sourceRef: { kind: 'GitRepository', name } });
      await flux.fetch(await objects.apply(gitRepository('default', name)), serial);
      await flux.build(await objects.apply(helmChart('default', `default-${name}`, chart.spec)));
      const release = sampleRelease('default', name, serial, { chart });
      // As the webhook leaves it. Otherwise the leader has a write to make.
      release.metadata.annotations[POST_RENDER_STRATEGY] = 'default';
      await flux.release(await objects.apply(release), 1);
    }
  };
  const measure = async (total, args = []) => {
    await Promise.all(Array.from({ length: 8 }, () => grow(total)));
    const listing = await timeListing(plane);
    const started = performance.now();
    const server = await startFluxgate(['--kubeconfig', plane.kubeconfig, '--resync', '20s', ...args]);
    const ready = (performance.now() - started) / 1000;
    try {
      const listed = (kind) => server.logs().some((entry) => entry.msg === 'listed' && entry.kind === kind);
      await until('the lists', () => KINDS.every(listed), 120_000);
      await until('the first pass', async () => (await server.metric('fluxgate_queue_depth')) === 0);
      const seconds = (performance.now() - started) / 1000;
      await sleep(35_000);
      return {
        seconds,
        ready,
        listing,
        mib: Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.process.pid}/status`, 'utf8'))[1]) / 1024,
      };
    } finally {
      await server.stop();
    }
  };
  try {
    const [small, large] = [await measure(500), await measure(5000)];
    const withCel = await measure(5000, TEN_CEL_RULES);
    const growth = `${(large.seconds / small.seconds).toFixed(1)} times the time, ${(large.mib / small.mib).toFixed(1)} times the memory`;
    return [
      {
        name: '5,000 releases, charts and sources: peak memory',
        figure: `${large.mib.toFixed(0)} MiB`,
        target: 'under 256 MiB',
        met: large.mib < 256,
      },
      {
        name: 'the same: from start to /readyz',
        figure: `${large.ready.toFixed(1)} s`,
        target: 'within 15 s',
        met: large.ready <= 15,
      },
      overListing('the same: from start to the end of the first pass', large.seconds, large.listing),
      {
        name: 'the same, over 500',
        figure: growth,
        target: 'at most 10',
        met: large.seconds <= 10 * small.seconds && large.mib <= 10 * small.mib,
      },
      {
        name: 'the 5,000 with ten CEL rules: peak memory',
        figure: `${withCel.mib.toFixed(0)} MiB`,
        target: 'under 256 MiB',
        met: withCel.mib < 256,
      },
      ...(await measureStatus(plane, 5000, large.listing)),
    ];
  } finally {
    await plane.stop();
  }
}
