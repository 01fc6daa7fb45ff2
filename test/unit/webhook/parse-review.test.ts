import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseReview } from '../../../src/webhook/parse-review.js';

const outcome = (parse) => {
  try {
    return { value: parse() };
  } catch {
    return 'not JSON';
  }
};

test("a re-apply's spec is parsed once", () => {
  const object = { kind: 'A', spec: { text: '"}\\', chart: { name: 'é', spec: {} } } };
  const { request } = parseReview(Buffer.from(JSON.stringify({ request: { object, oldObject: object } })));
  expect(request).toEqual({ object, oldObject: object });
  expect(request.object.spec).toBe(request.oldObject.spec);
});

test('it agrees with JSON.parse on any body, whole or damaged', () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', '{', '}', ',"spec":{', 'é'), maxLength: 3 });
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(
      fc.constantFrom('a', 'spec', 'object', 'oldObject'),
      fc.oneof({ maxDepth: 3 }, text, tie('map')),
      { maxKeys: 3 },
    ),
  }));
  const body = fc.tuple(map, map, map, fc.option(map, { freq: 2 })).map(([metadata, spec, status, oldSpec]) =>
    JSON.stringify({
      request: { object: { metadata, spec, status }, oldObject: { metadata, spec: oldSpec ?? spec } },
    }),
  );
  fc.assert(
    fc.property(body, fc.nat(), fc.option(text, { freq: 2 }), (whole, at, damage) => {
      const sent =
        damage === null ? whole : whole.slice(0, at % whole.length) + damage + whole.slice((at % whole.length) + 1);
      expect(outcome(() => parseReview(Buffer.from(sent)))).toEqual(outcome(() => JSON.parse(sent)));
    }),
    { seed: 1, numRuns: 5000 },
  );
});
