import { expect, test } from 'vitest';
import { bucket, findings } from '../../support/rules.js';

const check = (object) => findings('bucket-endpoint', object, { fromFile: true });

test.each([
  ['deny spec.endpoint: .*insecure', bucket({ endpoint: 'http://minio:9000' })],
  ['deny .*bucketName', bucket({ endpoint: 's3.amazonaws.com/manifests', provider: 'aws' })],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  bucket({ endpoint: 'minio:9000/' }),
  bucket({ endpoint: 'https://a.blob.core.windows.net', provider: 'azure' }),
  bucket({ endpoint: 'https://storage.googleapis.com', provider: 'gcp' }),
  bucket({ endpoint: 'https://a.blob.core.windows.net', bucketName: undefined }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
