import { expect, test } from 'vitest';
import { fieldOf, isSet, listOf, number, shape, text } from '../../../src/flux/view.js';

const pod = shape({ spec: shape({ ports: listOf(shape({ name: text, port: number })) }) });

test.each([undefined, null, 1, 'a', [], { spec: null }, { spec: [] }, { spec: { ports: {} } }])(
  '%j reads as empty',
  (object) => {
    expect(pod.view(object).spec.ports).toEqual([]);
  },
);

test('a value of another type reads as absent, and keeps its position', () => {
  const { ports } = pod.view({ spec: { ports: [null, { name: 1, port: 80 }] } }).spec;
  expect(ports.map((port) => [isSet(port), port.name, port.port])).toEqual([
    [false, undefined, undefined],
    [true, undefined, 80],
  ]);
  expect(fieldOf(ports[1], 'port')).toEqual(['spec', 'ports', 1, 'port']);
});

test('only what is declared is kept', () => {
  const object = JSON.parse('{"__proto__": 1, "other": 1, "spec": {"ports": [{"name": "a", "other": 1}, 7]}}');
  expect(JSON.stringify(pod.keep(object))).toBe('{"spec":{"ports":[{"name":"a"},7]}}');
});
