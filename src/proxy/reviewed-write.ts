import { setTimeout as sleep } from 'node:timers/promises';
import { denialMessage, warningLines } from '../engine/answer.js';
import { nameOf } from '../flux/metadata.js';
import { asStatus } from '../kube/api-client.js';
import { parseObject, resourceVersionOf, uidOf } from '../kube/objects.js';
import type { Policy } from '../model/policy.js';
import type { Change } from '../syntax/changes.js';
import { fingerprint } from '../syntax/digest.js';
import { type Json, type JsonObject, valueAt } from '../syntax/json.js';
import { decide } from './decide.js';
import type { Identities } from './identity.js';
import { isSuccess, Refusal, type Reply, statusReply, withWarnings } from './reply.js';
import { addToMergePatch, setField } from './stamped-body.js';
import type { Upstream } from './upstream.js';
import { readJson, readYaml, writeJson } from './verbatim.js';
import { isStampedByServe } from './webhook-presence.js';
import { type Write, WriteCalls } from './write-calls.js';
import { emptyBodyOf, formOf, type Reviewed, stampBody, type WriteForm } from './write-plan.js';

export interface WriteParts {
  readonly upstream: Upstream;
  readonly identities: Identities;
  readonly policy: () => Policy;
  readonly log: (message: string) => void;
}

// About ten seconds of tries, which outlasts a controller's burst of status writes.
const MAX_ATTEMPTS = 40;
const MAX_PAUSE_MS = 500;
const FOLLOW_UP_MANAGER = 'fluxgate';

/** A dry run shows what a write would store, the core reviews that, and the write is sent if it still holds. */
export class ReviewedWrite {
  private readonly form: WriteForm;
  private readonly calls: WriteCalls;

  constructor(
    private readonly parts: WriteParts,
    private readonly write: Write,
  ) {
    this.form = formOf(write.method, write.headers['content-type']?.toString());
    this.calls = new WriteCalls(parts.upstream, write);
  }

  async run(): Promise<Reply> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS && !this.write.abandoned(); attempt++) {
      const reply = await this.attempt();
      if (reply) return reply;
      await sleep(Math.random() * Math.min(2 ** attempt, MAX_PAUSE_MS));
    }
    throw new Refusal(409, 'the object kept changing while it was reviewed, and nothing was stored; try again');
  }

  /** Undefined when another writer came in between. */
  private async attempt(): Promise<Reply | undefined> {
    const { route, method, body } = this.write;
    const [dryRun, stored] = await Promise.all([
      this.calls.dryRun(body),
      method === 'POST' ? undefined : this.calls.read(),
    ]);
    if (!isSuccess(dryRun)) return dryRun;
    if (stored && !isSuccess(stored) && stored.status !== 404) return explainUnreadable(stored);

    const result = objectIn(dryRun);
    const old = stored && objectIfAccepted(stored);
    const raced = dryRun.status === 201 ? old !== undefined : resourceVersionOf(old) !== resourceVersionOf(result);
    if (raced) return undefined;

    const { kind, namespace, query } = route;
    const fieldManager = query.get('fieldManager') ?? undefined;
    const stampedByServe = await isStampedByServe({
      old,
      body,
      result,
      tryPatch: (patch) => this.calls.dryRunPatch(patch).then(objectIfAccepted),
      // JSON is also YAML, so it fits the content type of any write that creates.
      tryCreate: (object) => this.calls.dryRun(writeJson(object)).then(objectIfAccepted),
    });
    const { findings, failures, changes } = await decide(
      { kind, namespace, name: nameOf(result), object: result, oldObject: old, fieldManager },
      this.parts.policy(),
      { identify: () => this.parts.identities.of(this.calls.headers), stampedByServe },
    );
    for (const { id, error } of failures) this.parts.log(`${id} failed and decided nothing: ${String(error)}`);

    const denial = denialMessage(findings);
    // Not 422: kubectl and Flux take an Invalid status for an immutable field, and with `force` delete the object.
    const reply = denial
      ? statusReply(400, `fluxgate denied the request: ${denial}`)
      : await this.store({ old, result, changes, stamped: lazyStamped(dryRun, changes) }, dryRun);
    return reply && withWarnings(reply, warningLines(findings));
  }

  private async store(reviewed: Reviewed, dryRun: Reply): Promise<Reply | undefined> {
    let { body } = this.write;
    let left: Change[] = [];
    if (this.form !== 'object' || reviewed.changes.length > 0) {
      const json = readJson(body);
      const editable = (json === undefined ? readYaml(body) : json) ?? emptyBodyOf(this.form);
      if (json === undefined && !(await this.meansTheSame(editable, dryRun))) return undefined;
      left = stampBody(editable, this.form, reviewed);
      body = writeJson(editable);
    }
    if (this.write.abandoned()) return undefined;

    // The user's own fields passed the dry run on this very version, so force can take over nothing but stamps.
    const forced = this.form === 'apply' && reviewed.changes.length > 0;
    const reply = await this.calls.send(body, forced ? { force: 'true' } : {});
    if (reply.status === 409) return undefined;
    return isSuccess(reply) && left.length > 0 ? this.followUp(reply, left, reviewed) : reply;
  }

  /** YAML is written anew to add the stamps, so the server must read the new text as it read the user's. */
  private async meansTheSame(rewritten: Json, dryRun: Reply): Promise<boolean> {
    const again = await this.calls.dryRun(writeJson(rewritten));
    const one = readJson(dryRun.body);
    const other = readJson(again.body);
    const same = (...field: string[]): boolean =>
      fingerprint(valueAt(one, ...field)) === fingerprint(valueAt(other, ...field));
    if (again.status === 409 || (isSuccess(again) && !same('metadata', 'resourceVersion'))) return false;
    if (same('spec') && same('metadata', 'annotations') && same('metadata', 'labels')) return true;
    throw new Refusal(400, 'cannot add the stamps to this YAML without changing its meaning; send it as JSON');
  }

  private async followUp(applied: Reply, changes: readonly Change[], reviewed: Reviewed): Promise<Reply> {
    if (this.write.route.query.has('dryRun')) {
      const shown = readJson(applied.body);
      if (!shown || uidOf(shown) === undefined) return applied;
      for (const change of changes) setField(shown, change);
      return { ...applied, body: writeJson(shown) };
    }

    const patch: JsonObject = { metadata: { uid: uidOf(reviewed.old) } };
    for (const change of changes) addToMergePatch(patch, change, reviewed.stamped(), reviewed.old);
    const reply = await this.calls.mergePatch(patch, `fieldManager=${FOLLOW_UP_MANAGER}`).catch(() => undefined);
    if (reply && isSuccess(reply)) return { ...applied, body: reply.body };
    const advice = 'if an upgrade is due, run `flux reconcile helmrelease --force`';
    return withWarnings(applied, [`the change is stored, but fluxgate's follow-up patch failed; ${advice}`]);
  }
}

function lazyStamped(dryRun: Reply, changes: readonly Change[]): () => Json {
  let stamped: Json | undefined;
  return () => {
    if (stamped === undefined) {
      stamped = readJson(dryRun.body) ?? {};
      for (const change of changes) setField(stamped, change);
    }
    return stamped;
  };
}

function objectIn({ body }: Reply): JsonObject {
  const object = parseObject(body.toString());
  if (object) return object;
  throw new Refusal(503, "the cluster's answer is not a Kubernetes object; check the kubeconfig's server URL");
}

function objectIfAccepted(reply: Reply): JsonObject | undefined {
  return isSuccess(reply) ? objectIn(reply) : undefined;
}

function explainUnreadable(stored: Reply): Reply {
  if (stored.status !== 403) return stored;
  const reason = asStatus(parseObject(stored.body.toString())).message ?? 'forbidden';
  throw new Refusal(403, `a review needs the right to get the object: ${reason}`);
}
