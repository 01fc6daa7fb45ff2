import type { Kind } from '../flux/kinds.js';
import type { JsonObject } from '../syntax/json.js';
import { Bounds } from './bounds.js';
import type { Related } from './related.js';
import type { ReviewRequest, User } from './request.js';

/** What a caller knows beyond the request. */
export interface Surroundings {
  readonly related?: Related;
  /** The object is as written in a file: it may be an overlay's fragment, and `${VAR}` may still be substituted. */
  readonly fromFile?: boolean;
  /** The object is in the cluster already, and nobody is writing it. */
  readonly isStored?: boolean;
  /** No API server waits, so no cap on entries or faults applies. */
  readonly unbounded?: boolean;
}

/** One object under review. It lives as long as that review, and so does all that its rules work out about it. */
export class Subject {
  readonly kind: Kind;
  readonly namespace: string;
  readonly name: string;
  readonly object: JsonObject;
  /** The stored object as a subject of its own; absent on creation. */
  readonly old: Subject | undefined;
  readonly related: Related | undefined;
  readonly fromFile: boolean;
  readonly isStored: boolean;
  readonly bounds: Bounds;
  /** Who writes, where that is known. */
  readonly user: User | undefined;
  private readonly results = new Map<unknown, unknown>();

  constructor({ kind, namespace, name, object, oldObject, user }: ReviewRequest, surroundings: Surroundings = {}) {
    this.kind = kind;
    this.namespace = namespace;
    this.name = name;
    this.object = object;
    this.related = surroundings.related;
    this.fromFile = surroundings.fromFile ?? false;
    // An old fault behind a cap would count as new once it moves in front of it.
    const stored = { related: this.related, fromFile: this.fromFile, isStored: true, unbounded: true };
    this.old = oldObject && new Subject({ kind, namespace, name, object: oldObject, user }, stored);
    this.isStored = surroundings.isStored ?? false;
    this.bounds = new Bounds(!surroundings.unbounded);
    this.user = user;
  }

  /** Runs `work` for the first rule that asks, and gives the others its result. */
  once<Result>(work: (subject: Subject) => Result): Result {
    if (!this.results.has(work)) this.results.set(work, work(this));
    return this.results.get(work) as Result;
  }
}

export interface RelatedSubject extends Subject {
  readonly related: Related;
}
