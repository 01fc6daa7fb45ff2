import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { Build } from '../../model/build.js';
import type { BuiltRelease } from '../../model/release.js';
import { type JsonObject, stringAt } from '../../syntax/json.js';
import { stringsHolding } from '../../syntax/strings.js';
import { mayShareNamespace } from './inventory.js';
import type { Link } from './links.js';
import { ANY_NAMESPACE } from './makers.js';
import { COMMON_KIND, isOperated, mayCreate } from './operators.js';
import { isBootstrappedByHelm } from './outside-flux.js';
import { hasWords, isNamedAfter, wordsOf } from './words.js';

// Whether a chart makes an object that its render does not show: it is not rendered, or its pods make more.

const FLUX_KIND = /^(?:Kustomization|Helm(?:Release|Chart|Repository)|(?:Git|OCI)Repository|Bucket|ExternalArtifact)$/;

export function mayBeMadeByChart(link: Link, build: Build): boolean {
  // Flux's own chart makes the root's source, of the kind that its values ask for.
  const isRootSource = link.purpose === 'source' && link.name === 'flux-system' && link.namespace === 'flux-system';
  if (isRootSource && isBootstrappedByHelm(build)) return true;
  // A finding that is made without the untouched ones is made again with them.
  return build.releases.some((release) => {
    // Its values may hold the address of its own Service.
    if (release.definition === link.owner && link.purpose !== 'object') return false;
    const isOwn = link.owner.rendering?.release === release;
    if (isUncertain(release)) return isOwn || seemsToMake(release.definition.value, link);
    if (link.purpose !== 'object' && release.objects.some(({ value }) => isOperated(value))) {
      return seemsToMake(release.definition.value, link);
    }
    return mayCreate(release, link.kind) && (isOwn || seemsToMake(release.definition.value, link));
  });
}

/** It may render other objects than those that are known. */
export function isUncertain({ state, values, objects }: BuiltRelease): boolean {
  const restsOnUnknown = objects.some(({ rendering }) => rendering?.doubt?.cause === 'variable');
  return state !== 'rendered' || values.isOpen || restsOnUnknown;
}

/** Goes by the HelmRelease alone. */
export function seemsToMake(release: JsonObject, { kind, name, namespace, purpose }: Link): boolean {
  const { spec } = asRelease(release);
  const mentions = (text: string, under = /^/): boolean =>
    [...stringsHolding(text, spec.values)].some((found) => found.text === text && under.test(found.field.join('.')));
  // Many charts take whole manifests in their values.
  const hasRaw = (): boolean => mentions(kind, /(?:^|\.)kind$/) && mentions(name, /metadata\.name$/);

  if (kind === 'Namespace') return mentions(name, /namespaces|createNamespace|tenants/i) || hasRaw();
  if (FLUX_KIND.test(kind)) {
    const isSync = spec.chart.spec.chart === 'flux2-sync' && name === (spec.releaseName ?? nameOf(release));
    return isSync || hasRaw();
  }
  if (!mayShareNamespace({ namespace: spec.targetNamespace || namespaceOf(release) }, { namespace })) return hasRaw();
  const isData = kind === 'Secret' || kind === 'ConfigMap';
  if (purpose === 'health' && !isData) return true;
  const names = [releaseTargetOf(release).name, nameOf(release), spec.chart.spec.chart ?? ''];
  if (!COMMON_KIND.test(kind)) {
    // The many releases that use an issuer, a store or a Gateway mention it too.
    const isItsTrade = names.some((one) => TRADE.test(one)) && mentions(name);
    const isPrefixed = namespace !== ANY_NAMESPACE && names.some((one) => one && name.startsWith(one));
    return isItsTrade || isPrefixed || hasRaw();
  }
  // The Prometheus operator's Services have fixed names.
  if (name.endsWith('-operated')) return true;
  const overrides = [...stringsHolding('', spec.values)].filter(isOverride).map(({ text }) => text);
  // A chart that is given its full name starts every other with that.
  const isOfIt = stringAt(spec.values, 'fullnameOverride') ? startsAlike : isNamedAfter;
  return [...names, ...overrides].some((one) => isOfIt(name, one)) || mentions(name);
}

// Charts that are there to make such objects.
const TRADE = /\b(?:(?:cluster|secret)?(?:issuer|store)|middleware|gateway|traefik|config|raw|resource)s?\b/;

function startsAlike(name: string, maker: string): boolean {
  return hasWords(name, maker) || wordsOf(name)[0] === wordsOf(maker)[0];
}

function isOverride({ field, isKey }: { field: readonly unknown[]; isKey: boolean }): boolean {
  return !isKey && /nameOverride$/i.test(String(field.at(-1)));
}
