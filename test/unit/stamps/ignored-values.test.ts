import { describe, expect, test } from 'vitest';
import { recordedDecisionsOf } from '../../../src/engine/decision-record.js';
import { restamp, stamp, viewOf } from '../../support/core.js';
import { helmRelease, imagePolicy, kustomization } from '../../support/objects.js';

const SEEN = 'fluxgate.dev/images-seen';
const PAUSE = { 'fluxgate.dev/pause-images': 'true' };

const giving = (tag) => ({
  cluster: viewOf({ ...imagePolicy('a', 'app'), status: { latestRef: { name: 'app', tag } } }),
});
const FORMS = {
  'a path': (tag, annotations, spec) =>
    helmRelease(
      'a',
      'b',
      { values: { tag }, ...spec },
      {
        'path.fluxgate.dev/app': '$.spec.values.tag',
        'policy.fluxgate.dev/app': 'a:app:tag',
        ...annotations,
      },
    ),
  'a marker': (tag, annotations, spec) => {
    const patch = `- op: add\n  path: /tag\n  value: ${tag} # {"$imagepolicy": "a:app:tag"}\n`;
    const patches = [{ target: { kind: 'Pod' }, patch }];
    return kustomization('a', 'b', { patches, ...spec }, { 'fluxgate.dev/resolve-markers': 'true', ...annotations });
  },
};
const tagOf = ({ spec }) => /v\d/.exec(JSON.stringify(spec))[0];
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);

describe.each(Object.entries(FORMS))('with %s', (_, manifest) => {
  const apply = (object, stored) => stamp(object, stored?.object, giving('v7'));

  test('a new tag in the manifest is told once, and never quoted', async () => {
    const created = await apply(manifest('v1'));
    const again = await apply(manifest('v1'), created);
    expect([again.object, again.findings]).toEqual([created.object, []]);

    const committed = await apply(manifest('v6'), created);
    expect(tagOf(committed.object)).toBe('v7');
    expect(committed.findings).toMatchObject([
      { severity: 'warn', message: expect.stringContaining('to take over, remove') },
    ]);
    expect(recordedDecisionsOf(committed.object).get('image-value-ignored').event).toBe('ImageValueIgnored');
    expect(JSON.stringify([committed.object, committed.findings])).not.toContain('v6');

    const next = await apply(manifest('v6'), committed);
    expect([next.object, next.findings]).toEqual([committed.object, []]);
    expect((await restamp(committed.object, giving('v7'))).patch).toEqual([]);
  });

  test('a rollback to the tag that the policy gave before is told', async () => {
    const moved = await restamp((await apply(manifest('v1'))).object, giving('v8'));
    expect(rulesOf(await apply(manifest('v7'), moved))).toEqual(['image-value-ignored']);
  });

  test("a patch that carries the live tag is no news, nor is Git's tag after an edit by hand", async () => {
    const created = await apply(manifest('v1'));
    expect(await apply(created.object, created)).toMatchObject({ patch: [], findings: [] });
    const edited = await apply(manifest('v5'), created);
    const reapplied = await apply(manifest('v1'), edited);
    expect([reapplied.object, reapplied.findings]).toEqual([edited.object, []]);
  });

  test('a second call for one write comes to the same object', async () => {
    const created = await apply(manifest('v1'));
    expect((await apply(created.object)).object).toEqual(created.object);
    const first = await apply(manifest('v6'), created);
    expect((await apply(first.object, created)).object).toEqual(first.object);
  });

  test('an object from 0.1 is left as it is by a re-apply, and is watched from its next edit', async () => {
    const old = structuredClone((await apply(manifest('v1'))).object);
    delete old.metadata.annotations[SEEN];
    expect((await restamp(old, giving('v7'))).patch).toEqual([]);
    expect((await apply(manifest('v1'), { object: old })).object).toEqual(old);

    const edited = await apply(manifest('v1', {}, { interval: '2h' }), { object: old });
    expect(edited.findings).toEqual([]);
    expect(rulesOf(await apply(manifest('v6', {}, { interval: '2h' }), edited))).toEqual(['image-value-ignored']);
  });

  test('paused images stay as last set, and the write that unpauses catches up', async () => {
    const paused = await stamp(manifest('v1', PAUSE), (await apply(manifest('v1'))).object, giving('v8'));
    expect([tagOf(paused.object), paused.findings]).toEqual(['v7', []]);
    expect((await restamp(paused.object, giving('v8'))).patch).toEqual([]);
    expect((await stamp(manifest('v1', PAUSE), paused.object, giving('v8'))).object).toEqual(paused.object);
    expect(tagOf((await stamp(manifest('v1'), paused.object, giving('v8'))).object)).toBe('v8');
  });

  test("an object that is created paused has the manifest's tag, with a warning", async () => {
    const created = await apply(manifest('v1', PAUSE));
    expect(tagOf(created.object)).toBe('v1');
    expect(created.findings).toMatchObject([{ severity: 'warn', message: expect.stringContaining('paused') }]);
  });
});
