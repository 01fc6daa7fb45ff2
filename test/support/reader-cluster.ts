import { onTestFinished } from 'vitest';
import { installChart } from './installation.js';
import { annotation, helmRelease, noteRenderers, pathOf } from './objects.js';
import { until } from './processes.js';

/** Installs the chart as a reader of the manual would, and waits until it stamps. Call it inside a test. */
export async function installForReader(plane) {
  const installation = await installChart(plane);
  onTestFinished(() => installation.stop());
  await installation.startReplica();
  // The webhooks fail open until the API server has their CA.
  const probe = helmRelease('default', 'probe', { postRenderers: noteRenderers('probe') });
  await until('the webhook', async () => {
    const created = await plane.api('POST', `${pathOf(probe, '')}?dryRun=All`, probe);
    return annotation(created, 'fluxgate.dev/post-renderers-digest');
  });
}
