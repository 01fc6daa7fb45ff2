import { describe, expect, test } from 'vitest';
import { findMarkers, parsePolicyReference } from '../../../src/syntax/markers.js';

describe('parsePolicyReference', () => {
  test.each([
    ['shop:web', { namespace: 'shop', name: 'web' }],
    ['shop:web.v2:tag', { namespace: 'shop', name: 'web.v2', part: 'tag' }],
    ['shop:web:name', { namespace: 'shop', name: 'web', part: 'name' }],
    ['shop:web:digest', { namespace: 'shop', name: 'web', part: 'digest' }],
  ])('reads %s', (text, reference) => expect(parsePolicyReference(text)).toEqual(reference));

  test.each([
    ['shop/web:tag', 'write "shop:web:tag"'],
    ['shop: web:Tag', 'write "shop:web:tag"'],
    ['shop:web:', 'write "shop:web"'],
    ['{"$imagepolicy": "shop:web"}', 'write "shop:web"'],
    ['web', 'write "NAMESPACE:web"'],
    ['shop:web:version', 'write tag, name or digest'],
    ['', 'write namespace:name'],
    ['a:b:tag:c', 'write namespace:name'],
    ['a:'.repeat(200), 'too long'],
  ])('refuses %j', (text, advice) => expect(parsePolicyReference(text).error).toContain(advice));
});

describe('findMarkers', () => {
  test('gives each marker its position', () => {
    const text = 'a: 1\r\nb: 2 # {"$imagepolicy": "shop:web:tag"}\r\n\nc: 3 #{ "$imagepolicy":"shop:db" } ';
    expect(findMarkers(text)).toEqual([
      { reference: 'shop:web:tag', line: 2, column: 6 },
      { reference: 'shop:db', line: 4, column: 6 },
    ]);
  });

  test.each(['a: 1 # {"$imagepolicy": "a:b"} why', 'a: {"$imagepolicy": "a:b"}', "a: 1 # {'$imagepolicy': 'a:b'}"])(
    'skips %s, as Flux does',
    (text) => expect(findMarkers(text)).toEqual([]),
  );
});
