import { expect, onTestFinished, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { installChart } from '../support/installation.js';
import { until } from '../support/processes.js';
import { program } from '../support/programs.js';
import { SECTIONS, startReader } from '../support/walk-through.js';
import { annotation, helmRelease, noteRenderers, pathOf } from '../support/objects.js';

const INSTALLS_THE_CHART = 'Edit it with fluxgate in the cluster';

test('every command prints what the page shows', async () => {
  const plane = await startControlPlane();
  onTestFinished(() => plane.stop());
  const reader = startReader({ programs: { kubectl: [program('kubectl')] }, env: plane.env });

  expect([...SECTIONS.keys()]).toContain(INSTALLS_THE_CHART);
  for (const heading of SECTIONS.keys()) {
    if (heading === INSTALLS_THE_CHART) await install(plane);
    await reader.follow(heading);
  }
});

async function install(plane) {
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
