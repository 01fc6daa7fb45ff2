import { expect, onTestFinished, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { program } from '../support/programs.js';
import { installForReader } from '../support/reader-cluster.js';
import { SECTIONS, startReader } from '../support/walk-through.js';

const INSTALLS_THE_CHART = 'Edit it with fluxgate in the cluster';

test('every command prints what the page shows', async () => {
  const plane = await startControlPlane();
  onTestFinished(() => plane.stop());
  const reader = startReader({ programs: { kubectl: [program('kubectl')] }, env: plane.env });

  expect([...SECTIONS.keys()]).toContain(INSTALLS_THE_CHART);
  for (const heading of SECTIONS.keys()) {
    if (heading === INSTALLS_THE_CHART) await installForReader(plane);
    await reader.follow(heading);
  }
});
