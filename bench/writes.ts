import { startControlPlane } from '../test/support/control-plane.js';
import { objectsIn } from '../test/support/objects.js';
import { until } from '../test/support/processes.js';
import { registerWebhooks } from '../test/support/webhooks.js';
import { startPeer, startUnheard } from './servers.js';
import { median } from './statistics.js';
import { sampleRelease } from './workload.js';

const [WARM_UP, WRITES] = [1500, 1000];

export default async function writes() {
  const plane = await startControlPlane();
  const fluxgate = await startUnheard(['--kubeconfig', plane.kubeconfig]);
  const noOp = await startPeer('no-op', fluxgate);
  try {
    const objects = objectsIn(plane);
    const sides = [];
    for (const server of [fluxgate, noOp]) {
      const namespace = await plane.namespace();
      const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': namespace } };
      await registerWebhooks(plane, server, { name: namespace, namespaceSelector, failurePolicy: 'Fail' });
      const write = (count) => {
        const release = sampleRelease(namespace, 'web', undefined, { timeout: `${count + 1}s` });
        delete release.metadata.annotations;
        return objects.apply(release);
      };
      sides.push({ write, times: [] });
    }
    await until('stamps', async () => (await sides[0].write(0)).metadata.annotations);

    for (let count = 1; count <= WARM_UP + WRITES; count += 1) {
      for (const { write, times } of count % 2 === 0 ? sides : sides.toReversed()) {
        const started = performance.now();
        await write(count);
        if (count > WARM_UP) times.push(performance.now() - started);
      }
    }
    const [ours, theirs] = sides.map(({ times }) => median(times));
    const figure = `${(ours / theirs).toFixed(2)} (${ours.toFixed(1)} against ${theirs.toFixed(1)} ms)`;
    return [
      {
        name: 'a write through the API server: median over that with no-op webhooks',
        figure,
        target: 'at most 1.15',
        met: ours / theirs <= 1.15,
      },
    ];
  } finally {
    await Promise.all([fluxgate.stop(), noOp.stop()]);
    await plane.stop();
  }
}
