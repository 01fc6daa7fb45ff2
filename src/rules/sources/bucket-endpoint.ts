import { fieldOf } from '../../flux/view.js';
import { asBucket } from '../../flux/views/bucket.js';
import type { ObjectRule } from '../../model/rule.js';
import { isFragment, settled } from '../unfinished.js';

export const bucketEndpoint: ObjectRule = {
  id: 'bucket-endpoint',
  summary: "An S3 Bucket's endpoint has a scheme or a path",
  severity: 'deny',
  kinds: ['Bucket'],
  *check(subject) {
    const { spec } = asBucket(subject.object);
    const endpoint = settled(subject, spec.endpoint);
    // Azure's endpoint is a URL, and Google's is not read. A fragment may leave the provider to its base.
    const isS3 = spec.provider ? ['generic', 'aws'].includes(spec.provider) : !isFragment(subject);
    if (!endpoint || !isS3) return;

    const fault = { field: fieldOf(spec, 'endpoint'), evidence: endpoint };
    if (endpoint.includes('://')) {
      yield { ...fault, message: 'write only the host and port; for plain HTTP, set "insecure: true"' };
    } else if (/^[^?#]*\/[^?#]/.test(endpoint)) {
      yield { ...fault, message: 'write only the host and port; a path goes into bucketName and prefix' };
    }
  },
};
