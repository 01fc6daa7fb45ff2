import { installsClientSide, upgradeMethodOf } from '../../flux/apply-method.js';
import { namespaceOf } from '../../flux/metadata.js';
import { assumedFlux, FLUX_SINCE, fluxDoes, NEWEST_FLUX } from '../../flux/versions/flux.js';
import { KUBERNETES_SINCE, kubernetesDoes } from '../../flux/versions/kubernetes.js';
import type { KnownKind } from '../../model/api.js';
import { hasSetting } from '../../model/applied.js';
import type { Build } from '../../model/build.js';
import { type Doubt, doubtOnState, schemaDoubt } from '../../model/doubt.js';
import type { Submitted } from './submitted.js';
import type { Violation } from './violation.js';

/** A violation, or a failed CEL rule. */
export type Refusal = Omit<Violation, 'cause' | 'message'> & { readonly cause: Violation['cause'] | 'rule' };

// Their schemas differ in new fields, new values of these enums, the fields and rules that go with those values, and what
// `mayBeNew` names.
const COMPARED_FLUX = ['2.8', NEWEST_FLUX];
const GROWING_ENUMS: readonly unknown[] = ['provider', 'type'];
const OPERATOR_KINDS: readonly unknown[] = ['FluxInstance', 'ResourceSet', 'ResourceSetInputProvider'];
const TEMPLATES: readonly unknown[] = ['template', 'volumeClaimTemplates'];
// These are checked when the object is read, before any validation.
const OF_SHAPE: readonly Refusal['cause'][] = ['type', 'not-string', 'format', 'duplicate'];

const CLIENT_SIDE: Doubt = {
  cause: 'flux-version',
  reason: `Helm lets it pass where it applies client-side, as before Flux ${FLUX_SINCE.appliesReleasesServerSide}`,
};
const ONLY_ITS_PODS: Doubt = {
  cause: 'kube-version',
  reason: `Kubernetes before ${KUBERNETES_SINCE.validatesStatefulSetTemplates} refuses only its pods`,
};

/** Why the cluster may accept the object all the same. `all` holds the object's violations. */
export function doubtAbout(
  refusal: Refusal,
  all: readonly Refusal[],
  submitted: Submitted & { readonly known: KnownKind },
  build: Build,
): Doubt | undefined {
  const { known, isRemote } = submitted;
  if (submitted.mayBeSkipped) return doubtOnState('Flux may leave this object as it is');
  const needsServerSide = refusal.cause === 'unknown' || refusal.cause === 'duplicate';
  if (needsServerSide && mayApplyClientSide(submitted, build)) return CLIENT_SIDE;
  const needsWhole = ['required', 'choice', 'rule'].includes(refusal.cause);
  if (needsWhole && mayBePartial(submitted)) return doubtOnState('the cluster may hold the rest of this object');

  if (known.origin === 'kubernetes') {
    if (refusal.cause === 'unknown') return refusal.isSlip ? undefined : known.doubt;
    const isInTemplates = known.kind === 'StatefulSet' && TEMPLATES.includes(refusal.field[1]);
    if (!isInTemplates || OF_SHAPE.includes(refusal.cause)) return undefined;
    const kubeVersion = isRemote ? undefined : build.kubeVersion;
    if (kubernetesDoes('validatesStatefulSetTemplates', kubeVersion) === 'yes') return undefined;
    return ONLY_ITS_PODS;
  }

  if (isRemote) return schemaDoubt('the remote cluster may have another schema');
  if (namesAddedKind(refusal, known) && !refusal.isSlip)
    return schemaDoubt('the definition may have been patched to take this kind');
  if (known.otherFlux === undefined) return known.doubt;
  if (OF_SHAPE.includes(refusal.cause)) return undefined;
  const releases = [known.otherFlux, assumedFlux(build.fluxVersion)];
  const areCompared = releases.every((release) => COMPARED_FLUX.includes(release));
  return areCompared && !mayBeNew(refusal, all) ? undefined : known.doubt;
}

/** flux-operator adds its own kinds to those that an Alert or Receiver may name. */
export function isAllowedByOperator(refusal: Refusal, known: KnownKind): boolean {
  return namesAddedKind(refusal, known) && OPERATOR_KINDS.includes(refusal.value);
}

// To hear from another controller, users patch that list of kinds. The `flux` program knows of no such patch.
function namesAddedKind({ cause, field }: Refusal, { origin, group }: KnownKind): boolean {
  return origin === 'flux' && group.startsWith('notification.') && cause === 'enum' && field.at(-1) === 'kind';
}

function mayApplyClientSide({ object: { rendering } }: Submitted, build: Build): boolean {
  if (!rendering) return false;
  const release = rendering.release.definition.value;
  if (fluxDoes('appliesReleasesServerSide', build.fluxVersion) !== 'yes') return true;
  return installsClientSide(release, build) || upgradeMethodOf(release, build) === 'client-side';
}

// Flux's way to patch an object that something else made is to apply a part of it.
function mayBePartial({ object }: Submitted): boolean {
  if (hasSetting(object, 'ssa', 'merge') || hasSetting(object, 'prune', 'disabled')) return true;
  return namespaceOf(object.value) === 'kube-system' && object.value.apiVersion === 'apps/v1';
}

function mayBeNew(refusal: Refusal, all: readonly Refusal[]): boolean {
  if (refusal.cause === 'unknown' || isNewValue(refusal)) return true;
  // Flux 2.9 has dropped the pattern for an artifact's name, which may now be a template.
  if (refusal.cause === 'limit' && refusal.field[1] === 'artifacts' && refusal.field[3] === 'name') return true;
  if (refusal.cause !== 'required' && refusal.cause !== 'rule') return false;
  // Optional from Flux 2.9.
  if (refusal.value === 'kind' && refusal.field[1] === 'healthCheckExprs') return true;
  return all.some(isNewValue);
}

function isNewValue({ cause, field, isSlip }: Refusal): boolean {
  return cause === 'enum' && !isSlip && GROWING_ENUMS.includes(field.at(-1));
}
