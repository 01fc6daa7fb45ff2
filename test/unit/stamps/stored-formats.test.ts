import { expect, test } from 'vitest';
import { originOf } from '../../../src/stamps/pins/snapshot.js';
import { restamp, viewOf } from '../../support/core.js';
import stored from '../../cases/stored-0.1.json' with { type: 'json' };

// Objects as release 0.1 stamped them. A later release must find nothing to do, or upgrading it would move releases.
const stamped = stored.filter(({ kind }) => ['GitRepository', 'HelmChart', 'HelmRelease'].includes(kind));

test.each(stamped)('$kind $metadata.name is up to date', async (object) => {
  expect(await restamp(object, { cluster: viewOf(...stored) })).toMatchObject({
    patch: [],
    findings: [],
    failures: [],
  });
});

test('its snapshot is recognised', () => {
  expect(originOf('ConfigMap', stored.at(-1))).toEqual({ release: 'app', source: 'values' });
});
