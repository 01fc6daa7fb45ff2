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
export class Subject<Of extends Kind | undefined = Kind> {
  readonly kind: Of;
  readonly namespace: string;
  readonly name: string;
  readonly object: JsonObject;
  /** The stored object as a subject of its own; absent on creation. */
  readonly old: Subject<Of> | undefined;
  readonly related: Related | undefined;
  readonly fromFile: boolean;
  readonly isStored: boolean;
  readonly bounds: Bounds;
  /** Who writes, where that is known. */
  readonly user: User | undefined;
  private readonly results = new Map<unknown, unknown>();

  constructor(request: Omit<ReviewRequest, 'kind'> & { readonly kind: Of }, surroundings: Surroundings = {}) {
    const { kind, namespace, name, object, oldObject, user } = request;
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
  once<Result>(work: (subject: Subject<Of>) => Result): Result {
    if (!this.results.has(work)) this.results.set(work, work(this));
    return this.results.get(work) as Result;
  }
}

/** A custom rule may also judge a built object of a kind that admission does not review. It then has no `kind`. */
export type AnySubject = Subject<Kind | undefined>;

export interface RelatedSubject extends Subject {
  readonly related: Related;
}
