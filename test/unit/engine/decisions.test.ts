import { expect, test } from 'vitest';
import { recordedDecisionsOf } from '../../../src/engine/decision-record.js';
import { restamp, settled, stamp, viewOf } from '../../support/core.js';
import { gitRepository, helmRelease, imagePolicy, including, noteRenderers } from '../../support/objects.js';

const cluster = viewOf();
const release = (note, annotations) => helmRelease('a', 'b', { postRenderers: noteRenderers(note) }, annotations);
const deployed = async () => settled((await stamp(release('one'))).object, { history: [{ version: 1 }] });
const decisionOf = (id, { decisions }) => {
  const { state, reason } = decisions.find(({ stamp }) => stamp === id);
  return `${state}: ${reason}`;
};

test('a stamp says why it does nothing', async () => {
  const one = gitRepository('a', 'one', including('two'));
  const two = settled(gitRepository('a', 'two', including('one')), { artifact: { digest: 'd' } });
  const why = async (...others) =>
    decisionOf('repository-includes', await restamp(one, { cluster: viewOf(one, ...others) }));
  expect(await why()).toBe('waiting: an included repository has no artifact');
  expect(await why(two)).toBe('waiting: the includes form a cycle');
  expect(await why(new Error('timeout'))).toBe('failed: it could not decide: timeout');
});

test('a decision with an Event is recorded, and a re-apply neither drops nor forges it', async () => {
  const { object } = await stamp(release('two'), await deployed(), { cluster });
  expect(recordedDecisionsOf(object).get('post-renderers')).toMatchObject({
    event: 'UpgradeRequested',
    messages: ['an upgrade is requested because its post-renderers changed'],
  });
  for (const annotations of [undefined, { 'fluxgate.dev/decisions': '{}' }]) {
    const again = await stamp(release('two', annotations), object, { cluster });
    expect(again.annotations).toEqual(object.metadata.annotations);
  }
});

test('the same words on another occasion get another id', async () => {
  const first = await stamp(release('two'), await deployed(), { cluster });
  const second = await stamp(release('three'), first.object, { cluster });
  const idOf = ({ object }) => recordedDecisionsOf(object).get('post-renderers').id;
  expect(idOf(second)).not.toBe(idOf(first));
});

test('nothing is recorded without a cluster, where no leader would read it', async () => {
  expect(recordedDecisionsOf((await stamp(release('two'), await deployed())).object).size).toBe(0);
});

test('an opt-in that is removed takes its record along', async () => {
  const withTag = (tag) => ({
    cluster: viewOf({ ...imagePolicy('a', 'app'), status: { latestRef: { name: 'app', tag } } }),
  });
  const mapping = { 'path.fluxgate.dev/a': '$.spec.values.tag', 'policy.fluxgate.dev/a': 'a:app:tag' };
  const manifest = (annotations) => helmRelease('a', 'b', { values: { tag: 'git' } }, annotations);
  const created = await stamp(manifest(mapping), undefined, withTag('1'));
  const { object } = await restamp(created.object, withTag('2'));
  expect(recordedDecisionsOf(object).get('image-policy').messages).toEqual(['a:app:tag changed from 1 to 2']);
  const never = await stamp(manifest(), undefined, withTag('2'));
  expect((await stamp(manifest(), object, withTag('2'))).annotations).toEqual(never.annotations);
});
