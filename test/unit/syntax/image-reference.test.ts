import { expect, test } from 'vitest';
import { whyNoImage } from '../../../src/syntax/image-reference.js';

const DIGEST = `sha256:${'a'.repeat(64)}`;

test.each([
  'app',
  'a/b_c__d--e.f:V1_.-',
  'Host.example.com:5000/app',
  'my_team/app',
  '[::1]:5000/app:1',
  `app:1@${DIGEST}`,
  `app@${DIGEST}`,
])('%s can be pulled', (image) => expect(whyNoImage(image)).toBeUndefined());

test.each([
  ['app:1 ', 'white space'],
  ['oci://example.com/app', 'scheme'],
  ['app:', 'tag is empty'],
  ['app:1:2', 'two tags'],
  [`app:${DIGEST}`, 'two tags'],
  ['app:1.0.0+b1', 'a tag has'],
  ['app:2.0250101e+07', 'a tag has'],
  [`app@${DIGEST}@${DIGEST}`, 'two digests'],
  ['app@sha256:abc', 'a digest must'],
  ['example.com/Team/app', 'lower-case'],
  ['App', 'lower-case'],
  ['/app', 'lower-case'],
  ['example.com//app', 'lower-case'],
  [':1', 'lower-case'],
  ['a'.repeat(256), 'more than 255'],
])('%s cannot: %s', (image, why) => expect(whyNoImage(image)).toContain(why));
