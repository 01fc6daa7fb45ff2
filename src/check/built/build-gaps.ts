import { defaultPolicy } from '../../engine/policy/default.js';
import type { Build } from '../../model/build.js';
import type { FileFinding } from '../report.js';
import { reviewCluster } from './review-cluster.js';

const ABOUT_BUILDING = /^(?:build|kustomization|substitution|render)-/;
const ABOUT_RENDERING = [
  'chart-not-found',
  'chart-invalid',
  'chart-kube-version',
  'values-schema',
  'postrenderer-failed',
];

/** The findings that say why a part is missing from a build, or has placeholders. */
export async function gapsIn(build: Build): Promise<FileFinding[]> {
  const rules = defaultPolicy.rules.filter(({ id }) => ABOUT_BUILDING.test(id) || ABOUT_RENDERING.includes(id));
  const { findings } = await reviewCluster(build, { ...defaultPolicy, rules });
  return findings.map((finding) => ({ ...finding, cluster: build.cluster, identity: undefined }));
}
