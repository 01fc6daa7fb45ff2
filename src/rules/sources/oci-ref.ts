import { fieldOf } from '../../flux/view.js';
import { asOciRepository } from '../../flux/views/oci-repository.js';
import type { ObjectRule } from '../../model/rule.js';
import { isPlaceholder, settled } from '../unfinished.js';

const DIGEST = /^(?:sha256:[\da-f]{64}|sha512:[\da-f]{128})$/;
// The OCI distribution specification's grammar. Some controllers and registries also take `TAG@DIGEST`.
const TAG = /^\w[\w.-]{0,127}(?:@.+)?$/;

export const ociRef: ObjectRule = {
  id: 'oci-ref',
  summary: "An OCIRepository's ref can name no digest or tag",
  severity: 'deny',
  kinds: ['OCIRepository'],
  *check(subject) {
    const { ref } = asOciRepository(subject.object).spec;
    const digest = settled(subject, ref.digest);
    if (digest && !DIGEST.test(digest) && !isPlaceholder(subject, digest)) {
      const message = 'this is no digest; write "sha256:" and all 64 digits, in lower case';
      yield { field: fieldOf(ref, 'digest'), message, evidence: digest };
    }

    const tag = settled(subject, ref.tag);
    if (!tag || ref.digest || ref.semver || isPlaceholder(subject, tag)) return;
    if (TAG.test(tag) && !/^v?\d+(\.\d+)?(\.x)+$/.test(tag)) return;
    // Flux asks the registry for any tag, so it is the registry that decides.
    yield { field: fieldOf(ref, 'tag'), message: adviceOn(tag), evidence: tag, doubtful: true };
  },
};

function adviceOn(tag: string): string {
  if (tag.startsWith('sha256:')) return 'this is a digest; write it as ref.digest';
  if (tag.includes('+')) return 'a tag cannot hold "+"; write "_", as Helm does when it pushes';
  return 'a tag is matched exactly; write one in full, or a range as ref.semver';
}
