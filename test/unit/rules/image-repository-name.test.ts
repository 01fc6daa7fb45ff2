import { expect, test } from 'vitest';
import { findings, imageRepository } from '../../support/rules.js';

const check = (object) => findings('image-repository-name', object, { fromFile: true });

test.each([
  ['deny spec.image: .*scheme', imageRepository({ image: 'https://r.example.com/a' })],
  ['deny .*a tag', imageRepository({ image: 'nginx:1.27' })],
  ['deny .*a digest', imageRepository({ image: 'r.example.com/a@sha256:12' })],
  ['deny .*lower-case', imageRepository({ image: 'ghcr.io/Acme/a' })],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  imageRepository({ image: 'nginx' }),
  imageRepository({ image: 'localhost:5000/app' }),
  imageRepository({ image: '${REGISTRY}/app' }),
  imageRepository({ image: 'IMAGE' }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
