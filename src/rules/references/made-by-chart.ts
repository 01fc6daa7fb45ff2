import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { typeOf } from '../../model/applied.js';
import type { Build, BuiltObject } from '../../model/build.js';
import { type BuiltRelease, isSettled } from '../../model/release.js';
import { oncePer } from '../../syntax/memoize.js';
import { stringsHolding } from '../../syntax/strings.js';
import { isBuiltInGroup } from '../patches/built-in-kinds.js';
import { ANY_NAMESPACE } from './declared.js';
import { inventoryOf } from './inventory.js';
import type { Link } from './links.js';
import { isBootstrappedByHelm } from './outside-flux.js';

const FLUX_KIND = /^(?:Kustomization|Helm(?:Release|Chart|Repository)|(?:Git|OCI)Repository|Bucket|ExternalArtifact)$/;

/** Whether there is a sign that some release's chart makes the object. */
export function mayBeMadeByChart(link: Link, build: Build): boolean {
  // Flux's own chart makes the root's source, of the kind that its values ask for.
  const isRootSource = link.purpose === 'source' && link.name === 'flux-system' && link.namespace === 'flux-system';
  if (isRootSource && isBootstrappedByHelm(build)) return true;
  const known = fullyKnownIn(build);
  return inventoryOf(build).releases.some(
    (release) => release !== link.owner && !known.has(release) && mayMake(release, link),
  );
}

/** The HelmReleases that make just what was rendered. */
const fullyKnownIn = oncePer(({ releases, untouched }: Build): ReadonlySet<BuiltObject> => {
  const isKnown = ({ state, unchecked, objects }: BuiltRelease): boolean =>
    state === 'rendered' && unchecked.length === 0 && !objects.some(mayLeadToMore);
  // A finding that is made without these is made again with them.
  return new Set([...releases.filter(isKnown), ...untouched].map(({ definition }) => definition));
});

/** A pod needs rights to make an object, and a custom resource has an operator that may. */
function mayLeadToMore({ value, rendering }: BuiltObject): boolean {
  const { group, kind } = typeOf(value);
  return (rendering && !isSettled(rendering)) || kind.endsWith('RoleBinding') || !isBuiltInGroup(group);
}

function mayMake({ value }: BuiltObject, { kind, name, namespace }: Link): boolean {
  const { spec } = asRelease(value);
  const mentions = (text: string, under = /^/): boolean =>
    [...stringsHolding(text, spec.values)].some((found) => found.text === text && under.test(found.field.join('.')));

  if (kind === 'Namespace')
    return mentions(name, /namespaces|createNamespace|tenants/i) || hasRaw(kind, name, mentions);
  if (FLUX_KIND.test(kind)) {
    const isSync = spec.chart.spec.chart === 'flux2-sync' && name === (spec.releaseName ?? nameOf(value));
    return isSync || hasRaw(kind, name, mentions);
  }
  if (namespace !== ANY_NAMESPACE && namespace !== (spec.targetNamespace || namespaceOf(value))) return false;
  if (kind !== 'Secret' && kind !== 'ConfigMap') return true;
  return name.startsWith(spec.releaseName ?? nameOf(value)) || mentions(name);
}

/** Many charts take whole manifests in their values. */
function hasRaw(kind: string, name: string, mentions: (text: string, under?: RegExp) => boolean): boolean {
  return mentions(kind, /(?:^|\.)kind$/) && mentions(name, /metadata\.name$/);
}
