import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { oneLine } from '../engine/answer.js';
import { judgeObject, type RuleOptions } from '../engine/run-rules.js';
import { type Kind, KINDS } from '../flux/kinds.js';
import { isDeleting, nameOf, namespaceOf } from '../flux/metadata.js';
import type { ResourceKind } from '../kube/resources.js';
import type { Finding } from '../model/finding.js';
import { indexRelated } from '../model/related.js';
import type { JsonObject } from '../syntax/json.js';
import type { Notice } from './notices.js';
import { idOf, keyOfObject, type ObjectCache } from './object-cache.js';
import type { Term } from './term.js';

export const RELATED_KINDS: readonly ResourceKind[] = KINDS;

const ORIGINS = ['object', 'related', 'stamps'] as const;
type Origin = (typeof ORIGINS)[number];

// An object made of faults gets this many Events.
const MAX_EVENTS = 20;
const OBJECTS_PER_TICK = 200;

/** Reports findings on stored objects, for users who never see a warning because a controller does their applies. */
export class StoredFindings {
  /** The rule of each finding, by origin and object. Only objects with findings are here. */
  private readonly reported = new Map<string, string[]>();

  constructor(private readonly term: Term) {}

  inspect(kind: Kind, object: JsonObject, origin: Origin = 'object', options?: RuleOptions): void {
    const request = { kind, namespace: namespaceOf(object), name: nameOf(object), object };
    const { findings, failures } = judgeObject(request, this.term.policy(), { ...options, isStored: true });
    for (const { id, error } of failures) {
      this.term.metrics.failures.inc({ rule: id });
      this.term.log.error({ rule: id, object: keyOfObject(kind, object), err: error }, 'a rule or stamp failed');
    }
    this.report(origin, kind, object, isDeleting(object) ? [] : findings);
  }

  async inspectRelated(cache: ObjectCache): Promise<void> {
    const related = indexRelated(RELATED_KINDS.flatMap((kind) => [...cache.all(kind)]));
    let count = 0;
    for (const kind of KINDS) {
      for (const object of cache.all(kind)) {
        this.inspect(kind, object, 'related', { related, needs: ['related'] });
        count += 1;
        if (count % OBJECTS_PER_TICK === 0) await yieldToEventLoop();
      }
    }
  }

  report(origin: Origin, kind: Kind, object: JsonObject, findings: readonly Finding[]): void {
    const key = keyOfObject(kind, object);
    const lines = new Map(findings.map((finding) => [oneLine(finding, 1000), finding.rule]));
    if (lines.size > 0) this.reported.set(`${key}/${origin}`, [...lines.values()]);
    else this.reported.delete(`${key}/${origin}`);
    const messages = [...lines.keys()].slice(0, MAX_EVENTS);
    const notices = messages.map((message): Notice => ({ type: 'Warning', reason: 'PolicyFinding', message }));
    this.term.events.report(key, origin, object, notices);
  }

  forget(key: string): void {
    for (const origin of ORIGINS) this.reported.delete(`${key}/${origin}`);
  }

  *findings(): Iterable<{ rule: string; namespace: string }> {
    for (const [key, rules] of this.reported) {
      for (const rule of rules) yield { rule, namespace: idOf(key)[1] };
    }
  }
}
