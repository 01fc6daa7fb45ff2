import { CLI } from '../test/support/fluxgate.js';
import { configMap, objectsIn } from '../test/support/objects.js';
import { PIN } from '../test/support/pinned.js';
import { playedFlux } from '../test/support/played-flux.js';
import { mustRun } from '../test/support/processes.js';
import { installFluxgate } from '../test/support/webhooks.js';
import { overListing, timeListing } from './listing.js';
import { sampleRelease } from './workload.js';

const NAMESPACE = 'default';
// One release in this many pins its values, and has them held back: that costs two reads beside the lists.
const HELD_EVERY = 25;

/** `fluxgate status` on the releases of the part `scale`, which take minutes to create. */
export async function measureStatus(plane, count, earlierListing) {
  const objects = objectsIn(plane);
  const flux = playedFlux(plane);

  async function holdValues(serial) {
    const name = `app-${serial}`;
    const valuesFrom = [{ kind: 'ConfigMap', name }];
    await objects.apply(configMap(NAMESPACE, name, { 'values.yaml': 'a: 1' }));
    const release = sampleRelease(NAMESPACE, name, `${serial}`);
    await flux.release(await objects.patch(release, { metadata: { annotations: PIN }, spec: { valuesFrom } }), 1);
    await objects.apply(configMap(NAMESPACE, name, { 'values.yaml': 'a: 2' }));
  }

  async function timed(...args) {
    const started = performance.now();
    const stdout = await mustRun(process.execPath, [CLI, ...args, '--output', 'json'], { env: plane.env });
    return { ...JSON.parse(stdout), seconds: (performance.now() - started) / 1000 };
  }

  let server;
  try {
    server = await installFluxgate(plane);
    for (let serial = 0; serial < count; serial += HELD_EVERY) await holdValues(serial);
    // Its first pass would share the cores with what is measured.
    await server.pause();

    // After those writes the API server can be much slower to list, which would flatter the ratio.
    const listing = Math.min(earlierListing, await timeListing(plane));
    const { releases, seconds } = await timed('status');
    const held = releases.filter(({ state }) => state === 'values-held').length;
    if (releases.length !== count || held !== Math.ceil(count / HELD_EVERY)) {
      throw new Error(`status gave ${releases.length} releases, ${held} of them with held values`);
    }
    const one = await timed('explain', '-n', NAMESPACE, 'app-0');
    const name = `status on ${count.toLocaleString('en')} releases, charts and sources, ${held} with held values`;
    const row = overListing(name, seconds, listing);
    return [{ ...row, figure: `${row.figure}; explain on one: ${one.seconds.toFixed(1)} s` }];
  } finally {
    await server?.stop();
  }
}
