import { fieldOf } from '../../flux/view.js';
import { asOciRepository } from '../../flux/views/oci-repository.js';
import type { ObjectRule } from '../../model/rule.js';
import { Subject } from '../../model/subject.js';
import { isPlaceholder, settled } from '../unfinished.js';
import { faultInPath, faultInRepositoryName, type NameFault, WRONG_CHARACTER } from './repository-name.js';

const SCHEME = 'oci://';

// A URL may hold a password, so no message quotes it.
const OF_ARTIFACT: Readonly<Record<NameFault, string>> = {
  digest: 'the URL must not hold a digest; write it as ref.digest',
  tag: 'the URL must be oci://HOST/NAME, without a tag; write a tag as ref.tag',
  character: WRONG_CHARACTER,
};
const OF_CHARTS: Readonly<Record<NameFault, string>> = {
  digest: 'the URL must not hold a digest; to pin one, use an OCIRepository',
  tag: "the URL must end before the chart's name and tag; write those in the HelmRelease",
  character: WRONG_CHARACTER,
};

export const ociUrl: ObjectRule = {
  id: 'oci-url',
  summary: 'An OCI URL has a tag, a digest, another scheme or a character that no repository has',
  severity: 'deny',
  kinds: ['OCIRepository', 'HelmRepository'],
  *check(subject) {
    const { spec } = asOciRepository(subject.object);
    const url = settled(subject, spec.url);
    if (!url || isPlaceholder(subject, url)) return;
    const message = subject.kind === 'OCIRepository' ? problemOfArtifact(subject, url) : problemOfCharts(subject, url);
    if (message) yield { field: fieldOf(spec, 'url'), message, evidence: url };
  },
};

function problemOfArtifact(subject: Subject, url: string): string | undefined {
  if (!url.startsWith(SCHEME)) return `the URL must start with ${SCHEME}`;
  const name = url.slice(SCHEME.length);
  if (/^https?:\/\//.test(name)) return `the URL has two schemes; keep only ${SCHEME}`;
  const fault = faultInRepositoryName(subject, name);
  return fault && OF_ARTIFACT[fault];
}

/** Helm adds the chart's name to the URL, so a host alone will do. */
function problemOfCharts(subject: Subject, url: string): string | undefined {
  if (!url.startsWith(SCHEME)) return undefined;
  const [, ...path] = url.slice(SCHEME.length).split('/');
  const fault = faultInPath(subject, path);
  return fault && OF_CHARTS[fault];
}
