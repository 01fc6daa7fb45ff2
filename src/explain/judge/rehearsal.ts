import { defaultPolicy } from '../../engine/policy/default.js';
import { changesOf, ONLY_STAMPS, review } from '../../engine/review.js';
import { judgeObject } from '../../engine/run-rules.js';
import type { StampDecision } from '../../engine/stamp-object.js';
import type { Kind } from '../../flux/kinds.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import type { ClusterView } from '../../model/cluster-view.js';
import type { Finding } from '../../model/finding.js';
import type { Policy } from '../../model/policy.js';
import { RECONCILER } from '../../model/request.js';
import { imagesOf } from '../../stamps/images/images.js';
import type { JsonObject } from '../../syntax/json.js';
import { type ClusterReader, Forbidden } from '../read/cluster-reader.js';

/** What the stamps would decide if the leader sent the object through the webhook now. Nothing is written. */
export interface Rehearsal {
  /** Without those of stamps that lacked something that the user may not read. */
  readonly decisions: readonly StampDecision[];
  /** Of these, the ones that the leader has yet to store, but for baselines, on which nothing waits. */
  readonly due: readonly StampDecision[];
  readonly findings: readonly Finding[];
  /** As the stamps would leave it. */
  readonly object: JsonObject;
  readonly refusals: readonly string[];
}

export class Rehearsals {
  private readonly done = new Map<JsonObject, Promise<Rehearsal>>();
  private readonly faultless = new Set<JsonObject>();

  constructor(
    readonly reader: ClusterReader,
    /** The operator's, where it is known. */
    private readonly policy: Policy | undefined,
  ) {}

  of(kind: Kind, object: JsonObject): Promise<Rehearsal> {
    const rehearsal = this.done.get(object) ?? this.rehearse(kind, object);
    this.done.set(object, rehearsal);
    return rehearsal;
  }

  /** Does what needs no complete list of the object's kind, so that little is left when the last page has come. */
  begin(kind: Kind, object: JsonObject): void {
    const request = { kind, namespace: namespaceOf(object), name: nameOf(object), object };
    const { findings } = judgeObject(request, this.policyFor(object), { isStored: true });
    if (findings.length === 0) this.faultless.add(object);
    // Whoever asks for the rehearsal gets its error.
    this.of(kind, object).catch(() => undefined);
  }

  /** Whether `begin` has run the rules that need only the object, and they found nothing. */
  isFaultless(object: JsonObject): boolean {
    return this.faultless.has(object);
  }

  /** Without the operator's policy, what fluxgate has stamped shows what it allows. */
  policyFor(object: JsonObject): Policy {
    if (this.policy) return this.policy;
    const followed = [...imagesOf(object)].filter(([, value]) => value !== null);
    const namespaces = followed.map(([reference]) => reference.split(':')[0] ?? '');
    const imagePolicyNamespaces = [...defaultPolicy.imagePolicyNamespaces, ...namespaces];
    return { ...defaultPolicy, pinSecrets: true, imagePolicyNamespaces };
  }

  private async rehearse(kind: Kind, object: JsonObject): Promise<Rehearsal> {
    const refused = new Set<string>();
    // A stamp would take any other error for a fault of the object.
    let breakdown: Error | undefined;
    const cluster: ClusterView = {
      schemaOf: (...id) => this.reader.resources.schemaOf(...id),
      get: (...id) =>
        this.reader.get(...id).catch((error: Error) => {
          if (error instanceof Forbidden) refused.add(error.message);
          else breakdown = error;
          throw error;
        }),
    };
    const identity = { kind, namespace: namespaceOf(object), name: nameOf(object) };
    const request = { ...identity, object, oldObject: object, fieldManager: RECONCILER };
    const result = await review(request, this.policyFor(object), { ...ONLY_STAMPS, cluster });
    if (breakdown) throw breakdown;

    const refusals = [...refused];
    const isSound = (text: string): boolean => !refusals.some((refusal) => text.includes(refusal));
    const decisions = result.decisions.filter(({ reason }) => isSound(reason));
    const findings = result.findings.filter(({ message }) => isSound(message));
    const due = changesOf({ decisions }).filter(({ isBaseline }) => !isBaseline);
    return { decisions, due, findings, object: result.object, refusals };
  }
}
