import { startControlPlane } from '../test/support/control-plane.js';
import { CLI } from '../test/support/fluxgate.js';
import { chartTemplate, configMap, gitRepository, helmChart, objectsIn } from '../test/support/objects.js';
import { PIN } from '../test/support/pinned.js';
import { playedFlux } from '../test/support/played-flux.js';
import { mustRun } from '../test/support/processes.js';
import { installFluxgate } from '../test/support/webhooks.js';
import { sampleRelease } from './workload.js';

const RELEASES = Number(process.env.BENCH_RELEASES ?? 5000);
const NAMESPACES = 50;
// One release in this many pins its values, and has them held back: that costs two reads beside the lists.
const HELD_EVERY = 25;
const TARGET_SECONDS = 15;

/** `fluxgate status` on releases that each have their own chart and source. */
export default async function status() {
  const plane = await startControlPlane();
  const objects = objectsIn(plane);
  const flux = playedFlux(plane);
  const namespaces = await Promise.all(Array.from({ length: NAMESPACES }, () => plane.namespace()));
  const namespaceOf = (serial) => namespaces[serial % NAMESPACES];

  async function create(serial) {
    const namespace = namespaceOf(serial);
    const name = `app-${serial}`;
    const chart = chartTemplate({ sourceRef: { kind: 'GitRepository', name } });
    await flux.fetch(await objects.apply(gitRepository(namespace, name)), `${serial}`);
    await flux.build(await objects.apply(helmChart(namespace, `${namespace}-${name}`, chart.spec)));
    await flux.release(await objects.apply(sampleRelease(namespace, name, `${serial}`, { chart })), 1);
  }

  async function holdValues(serial) {
    const namespace = namespaceOf(serial);
    const name = `app-${serial}`;
    const valuesFrom = [{ kind: 'ConfigMap', name }];
    await objects.apply(configMap(namespace, name, { 'values.yaml': 'a: 1' }));
    const release = sampleRelease(namespace, name, `${serial}`);
    await flux.release(await objects.patch(release, { metadata: { annotations: PIN }, spec: { valuesFrom } }), 1);
    await objects.apply(configMap(namespace, name, { 'values.yaml': 'a: 2' }));
  }

  async function timed(...args) {
    const started = performance.now();
    const stdout = await mustRun(process.execPath, [CLI, ...args, '--output', 'json'], { env: plane.env });
    return { ...JSON.parse(stdout), seconds: (performance.now() - started) / 1000 };
  }

  let server;
  try {
    let made = 0;
    const keepCreating = async () => {
      while (made < RELEASES) await create(made++);
    };
    await Promise.all(Array.from({ length: 8 }, keepCreating));
    server = await installFluxgate(plane);
    for (let serial = 0; serial < RELEASES; serial += HELD_EVERY) await holdValues(serial);
    // Its first pass would share the cores with what is measured.
    await server.pause();

    const { releases, seconds } = await timed('status');
    const held = releases.filter(({ state }) => state === 'values-held').length;
    if (releases.length !== RELEASES || held !== Math.ceil(RELEASES / HELD_EVERY)) {
      throw new Error(`status gave ${releases.length} releases, ${held} of them with held values`);
    }
    const one = await timed('explain', '-n', namespaceOf(0), 'app-0');
    return [
      {
        name: `status on ${RELEASES.toLocaleString('en')} releases, charts and sources, ${held} with held values`,
        figure: `${seconds.toFixed(1)} s (explain on one: ${one.seconds.toFixed(1)} s)`,
        target: `under ${TARGET_SECONDS} s`,
        met: seconds < TARGET_SECONDS,
      },
    ];
  } finally {
    await server?.stop();
    await plane.stop();
  }
}
