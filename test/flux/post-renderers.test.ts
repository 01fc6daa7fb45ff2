import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chartFiles, startFlux } from '../support/flux.js';
import { holdConfigMapUpdates } from '../support/gate.js';
import { annotation, helmRelease, noteRenderers } from '../support/objects.js';
import { eventually } from '../support/processes.js';
import { installFluxgate } from '../support/webhooks.js';

const DIGEST = 'fluxgate.dev/post-renderers-digest';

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

  async function install(note) {
    const namespace = await flux.plane.namespace();
    await flux.repository(namespace, 'charts', chartFiles());
    const manifest = (spec) => ({
      ...helmRelease(namespace, 'app', spec),
      apiVersion: `helm.toolkit.fluxcd.io/${version}`,
    });
    const edit = (next, spec) => flux.objects.apply(manifest({ postRenderers: next && noteRenderers(next), ...spec }));
    await edit(note);
    await flux.ready(manifest());
    return { ...manifest(), edit };
  }

  test('the control: only a current controller acts on an edit; installing fluxgate then upgrades nothing', async () => {
    const release = await install('one');
    await release.edit('two');
    await flux.reconcile(release);
    const [revision, note] = old ? [1, 'one'] : [2, 'two'];
    await flux.expectSettled(release, revision, { note });

    server = await installFluxgate(flux.plane);
    await flux.untilObject(release, 'stamped', (live) => annotation(live, DIGEST));
    await flux.expectSettled(release, revision, { note });
  });

  describe('with fluxgate', () => {
    beforeAll(async () => {
      server ??= await installFluxgate(flux.plane);
    });

    test.concurrent('adding, editing and removing each give one upgrade and one Event', async () => {
      const release = await install();
      await release.edit('one');
      await flux.expectSettled(release, 2, { note: 'one' });
      await release.edit('two', { values: { message: 'with values' } });
      await flux.expectSettled(release, 3, { note: 'two', message: 'with values' });
      await release.edit(undefined, { values: { message: 'with values' } });
      await eventually(async () => expect(await flux.deployed(release)).not.toHaveProperty('note'));
      await flux.expectSettled(release, 4, {});
      expect(await flux.objects.eventsOf(release, 'UpgradeRequested')).toHaveLength(3);
    });

    test.concurrent('an edit made while suspended is deployed once after resuming', async () => {
      const release = await install('one');
      await release.edit('one', { suspend: true });
      await release.edit('two', { suspend: true });
      await flux.untilObject(release, 'dropping the request', (live) => live.status.lastHandledReconcileAt);
      expect(await flux.history(release)).toHaveLength(1);
      await release.edit('two');
      await flux.expectSettled(release, 2, { note: 'two' });
    });

    test.concurrent(
      'an edit made during an upgrade gets its own, even when flux reconcile overwrites the request',
      async () => {
        const release = await install('one');
        const gate = await holdConfigMapUpdates(flux.plane, release.metadata.namespace);
        const values = { message: 'first' };
        await release.edit('one', { values });
        await gate.reached;
        await release.edit('two', { values });
        await flux.objects.patch(release, {
          metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': 'by hand' } },
        });
        gate.open();
        await flux.expectSettled(release, 3, { note: 'two', message: 'first' });
      },
    );

    test('edits made in an outage are deployed once', async () => {
      const [edited, added, untouched] = await Promise.all([install('one'), install(), install('one')]);
      if (old) await flux.untilObject(added, 'seen', (live) => annotation(live, 'fluxgate.dev/post-renderers-seen'));
      await server.pause();
      for (const release of [edited, added]) await release.edit('two').then(() => flux.ready(release));
      await server.restart();
      await Promise.all([edited, added].map((release) => flux.expectSettled(release, 2, { note: 'two' })));
      await flux.expectSettled(untouched, 1, { note: 'one' });
    });

    if (old) return;
    test("the digest is helm-controller's own for every recorded case", async () => {
      const release = await install();
      const cases = readFileSync('test/cases/post-renderer-digests.jsonl', 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      for (const { postRenderers, digest } of cases) {
        const stored = await flux.objects.patch(release, { spec: { postRenderers } });
        expect(annotation(stored, DIGEST)).toBe(digest);
        await flux.untilObject(
          release,
          `observed as ${digest}`,
          (live) => live.status.observedPostRenderersDigest === digest,
        );
      }
    });
  });
});
