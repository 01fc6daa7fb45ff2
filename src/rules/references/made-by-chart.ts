import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { Build } from '../../model/build.js';
import type { BuiltRelease } from '../../model/release.js';
import { type JsonObject, stringAt, valueAt } from '../../syntax/json.js';
import { stringsHolding } from '../../syntax/strings.js';
import { isAppTemplate, mayList } from './app-template.js';
import { namedInValues, VALUES } from './in-values.js';
import { mayShareNamespace } from './inventory.js';
import type { Link } from './links.js';
import { ANY_NAMESPACE } from './makers.js';
import { COMMON_KIND, isOperated, mayCreate } from './operators.js';
import { isBootstrappedByHelm } from './outside-flux.js';
import { hasWords, isNamedAfter, wordsOf } from './words.js';

// Whether a chart makes an object that its render does not show: it is not rendered, or its pods make more.

const FLUX_KIND = /^(?:Kustomization|Helm(?:Release|Chart|Repository)|(?:Git|OCI)Repository|Bucket|ExternalArtifact)$/;

// An application's name stands in many values, and few of those make anything.
const DEFINED_UNDER = new Map([
  ['PersistentVolumeClaim', /claim|pvc|volume|persist|storage/i],
  ['Service', /service|svc|name/i],
]);

export function mayBeMadeByChart(link: Link, build: Build, releases = build.releases): boolean {
  // Flux's own chart makes the root's source, of the kind that its values ask for.
  const isRootSource = link.purpose === 'source' && link.name === 'flux-system' && link.namespace === 'flux-system';
  if (isRootSource && isBootstrappedByHelm(build)) return true;
  // A finding that is made without the untouched ones is made again with them.
  return releases.some((release) => {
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
export function seemsToMake(release: JsonObject, link: Link): boolean {
  const { kind, name, namespace, purpose } = link;
  const { spec } = asRelease(release);
  const mentions = (text: string, under = /^/): boolean => fieldsDefining(text, release).some((at) => under.test(at));
  // Many charts take whole manifests in their values.
  const hasRaw = (): boolean => mentions(kind, /(?:^|\.)kind$/) && mentions(name, /metadata\.name$/);

  if (kind === 'Namespace') return mentions(name, /namespaces|createNamespace|tenants/i) || hasRaw();
  if (FLUX_KIND.test(kind)) {
    const isSync = spec.chart.spec.chart === 'flux2-sync' && name === (spec.releaseName ?? nameOf(release));
    return isSync || hasRaw();
  }
  if (kind === 'IngressClass') return mentions(name, /class/i) || (nameOf(release) === name && !isAppTemplate(release));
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
  if (isAppTemplate(release) && !mayList(release, kind)) return hasRaw();
  const saysItExists = link.owner.value === release && link.field.some((key) => String(key).startsWith('existing'));
  if (saysItExists && !isAppTemplate(release)) return hasRaw() || mentions(name, /(?:secret|claim|configmap)\.?name$/i);
  // The Prometheus operator's Services have fixed names.
  if (name.endsWith('-operated')) return true;
  const overrides = [...stringsHolding('', spec.values)].filter(isOverride).map(({ text }) => text);
  // A chart that is given its full name starts every other with that.
  const isAlike = stringAt(spec.values, 'fullnameOverride') ? startsAlike : isNamedAfter;
  // Values that use an object rarely use one of the chart's own.
  const isOfIt = namedInValues(release).some((used) => used.name === name && !used.row.isWeak) ? hasWords : isAlike;
  return [...names, ...overrides].some((one) => isOfIt(name, one)) || mentions(name, DEFINED_UNDER.get(kind));
}

/** The paths of the values with this text, but for those that only use an object of that name. */
function fieldsDefining(text: string, release: JsonObject): string[] {
  const uses = namedInValues(release).flatMap(({ name, field, row }) =>
    name === text && !row.isWeak ? field.join('.') : [],
  );
  const found = [...stringsHolding(text, valueAt(release, ...VALUES), VALUES)].filter((one) => one.text === text);
  const isOfUse = (path: string): boolean =>
    path.includes('reloader') || uses.some((use) => `${use}.`.startsWith(`${path}.`));
  return found.map(({ field }) => field.join('.')).filter((path) => !isOfUse(path));
}

// Charts that are there to make such objects.
const TRADE = /\b(?:(?:cluster|secret)?(?:issuer|store)|middleware|gateway|traefik|config|raw|resource)s?\b/;

function startsAlike(name: string, maker: string): boolean {
  return hasWords(name, maker) || wordsOf(name)[0] === wordsOf(maker)[0];
}

function isOverride({ field, isKey }: { field: readonly unknown[]; isKey: boolean }): boolean {
  return !isKey && /nameOverride$/i.test(String(field.at(-1)));
}
