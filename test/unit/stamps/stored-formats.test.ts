import { expect, test } from 'vitest';
import { originOf } from '../../../src/stamps/pins/snapshot.js';
import { restamp, viewOf } from '../../support/core.js';
import stored from '../../cases/stored-0.1.json' with { type: 'json' };

// Objects as release 0.1 stamped them. A later release must find nothing to do, or upgrading it would move releases.
const stamped = stored.filter(({ kind }) => ['GitRepository', 'HelmChart', 'HelmRelease'].includes(kind));

test.each(stamped)('$kind $metadata.name needs at most a baseline', async (object) => {
  const cluster = viewOf(...stored);
  const first = await restamp(object, { cluster });
  expect(first).toMatchObject({ findings: [], failures: [] });
  expect(first.decisions.filter(({ changed, isBaseline }) => changed && !isBaseline)).toEqual([]);
  expect(first.object.spec).toEqual(object.spec);
  expect((await restamp(first.object, { cluster })).patch).toEqual([]);
});

test('its snapshot is recognised', () => {
  expect(originOf('ConfigMap', stored.at(-1))).toEqual({ release: 'app', source: 'values', version: 'uid-values/7' });
});
