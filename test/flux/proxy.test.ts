import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { chartFiles, startFlux } from '../support/flux.js';
import { helmRelease, noteRenderers } from '../support/objects.js';
import { mustRun } from '../support/processes.js';
import { program } from '../support/programs.js';
import { startProxy, tenantOf } from '../support/proxy.js';
import { installFluxgate } from '../support/webhooks.js';

describe.each([
  { controller: 'a current helm-controller', old: false, version: 'v2' },
  { controller: 'helm-controller 0.37.4', old: true, version: 'v2beta2' },
])('$controller', ({ old, version }) => {
  let flux, server;
  beforeAll(async () => {
    flux = await startFlux({ old });
  });
  afterAll(async () => {
    await server?.stop();
    await flux?.stop();
  });

  async function expectOneUpgradeAnEdit(flags) {
    const { namespace, kubeconfig } = await tenantOf(flux.plane);
    const proxy = await startProxy(['--kubeconfig', kubeconfig]);
    onTestFinished(() => proxy.stop());
    await flux.repository(namespace, 'charts', chartFiles());

    const edits = [['one'], ['two'], ['three', { message: 'with values' }], [undefined, { message: 'with values' }]];
    for (const [index, [note, values]] of edits.entries()) {
      const spec = { postRenderers: note && noteRenderers(note), values };
      const release = { ...helmRelease(namespace, 'app', spec), apiVersion: `helm.toolkit.fluxcd.io/${version}` };
      const options = { env: { ...flux.plane.env, KUBECONFIG: proxy.kubeconfig }, input: JSON.stringify(release) };
      const apply = () => mustRun(program('kubectl'), ['apply', '-f-', ...flags], options);

      await apply();
      await expect.poll(async () => (await flux.deployed(release)).note).toBe(note);
      await flux.ready(release);
      await apply();
      // Longer than a second upgrade would take to begin.
      await sleep(2000);
      await flux.ready(release);
      expect((await flux.history(release)).at(-1)).toMatchObject({ version: `${index + 1}`, status: 'deployed' });
    }
  }

  describe.each(['alone', 'with the webhook'])('the proxy %s', (company) => {
    beforeAll(async () => {
      if (company !== 'alone') server = await installFluxgate(flux.plane);
    });

    test('client-side: one edit, one upgrade', () => expectOneUpgradeAnEdit([]));
    test('server-side: one edit, one upgrade', () => expectOneUpgradeAnEdit(['--server-side']));
  });
});
