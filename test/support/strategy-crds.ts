import { fluxCrds } from './control-plane.js';

/** With Flux 2.9's `postRenderStrategy`. Like an older one, its controller does not upgrade for an edit of it. */
export async function crdsWithStrategy() {
  const crds = await fluxCrds();
  const [{ schema }] = crds.find(({ spec }) => spec.names.kind === 'HelmRelease').spec.versions;
  schema.openAPIV3Schema.properties.spec.properties.postRenderStrategy = { type: 'string' };
  return crds;
}
