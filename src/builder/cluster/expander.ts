import { aborted, isDeepStrictEqual } from 'node:util';
import type { BuiltObject, Unchecked } from '../../model/build.js';
import { formatId, idOf } from '../../model/object-id.js';
import { oncePer } from '../../syntax/memoize.js';
import type { Known } from './known.js';
import type { Expansion, Maker, Need } from './maker.js';

// Nobody can tell which part of a cluster makes an object before that part is built. So a part is expanded with what
// is known, and again when something that it needs turns up. The result does not depend on the order.

// Of each kind. Real clusters have a few hundred.
const MAX_PARTS = 10_000;
// A part may feed itself. A real one settles in two or three.
const MAX_EXPANSIONS = 10;

const abortionOf = oncePer((signal: AbortSignal) => aborted(signal, signal));

/** An object that makes others. */
export interface Part {
  readonly maker: Maker;
  readonly definition: BuiltObject;
  /** As `KIND/NAMESPACE/NAME`. */
  readonly key: string;
  readonly parent: Part | undefined;
  /** As `/2/0`: which of its parent's parts it is. It holds where a name does not. */
  readonly position: string;
  expansion?: Expansion;
  /** As they were at its expansion. */
  needs?: readonly Need[];
  children: readonly Part[];
}

export interface Plan {
  /** Cheap kinds first: a later one waits until no earlier one has work. */
  readonly makers: readonly Maker[];
  /** Undefined leaves the part out. */
  expand(part: Part, needs: readonly Need[]): Promise<Expansion | undefined>;
  onProgress(done: number, known: number): void;
  readonly signal: AbortSignal;
}

/** Follows a cluster from its root until nothing that is asked for is missing or out of date. */
export class Expander {
  /** The root first, then level by level. */
  parts: readonly Part[] = [];
  /** The objects that are past the limit on parts. */
  unfollowed: Unchecked[] = [];
  private readonly root: Part | undefined;
  private readonly counts = new Map<string, number>();

  constructor(
    root: BuiltObject,
    private readonly known: Known,
    private readonly plan: Plan,
  ) {
    [this.root] = this.partsAmong([root], undefined);
  }

  /** It may be called again, to ask for more. */
  async run(isAsked: (part: Part) => boolean): Promise<void> {
    const { signal } = this.plan;
    for (;;) {
      this.walk();
      this.known.learn(this.parts.flatMap(({ expansion }) => expansion ?? []));
      const due = this.due(isAsked);
      await Promise.race([Promise.all(due.map((part) => this.expand(part))), abortionOf(signal)]);
      signal.throwIfAborted();
      if (due.length === 0 && !this.known.forget()) return;
    }
  }

  /** The first definition of a name stands. A second one is for the rules to report. */
  private walk(): void {
    const parts = new Map(this.root && [[this.root.key, this.root]]);
    const totals = new Map<Maker, number>();
    this.unfollowed = [];
    // It also visits the entries that it adds.
    for (const { children } of parts.values()) {
      for (const child of children) {
        if (parts.has(child.key)) continue;
        const total = (totals.get(child.maker) ?? 0) + 1;
        totals.set(child.maker, total);
        const reason = `the cluster has more than ${MAX_PARTS} ${child.maker.plural}`;
        if (total > MAX_PARTS) this.unfollowed.push({ ...idOf(child.definition.value), cause: 'limit', reason });
        else parts.set(child.key, child);
      }
    }
    this.parts = [...parts.values()];
  }

  /** What is out of date comes first, then what has all that it needs, and then what has to do without. */
  private due(isAsked: (part: Part) => boolean): Part[] {
    for (const maker of this.plan.makers) {
      const own = this.parts.filter((part) => part.maker === maker);
      const outdated = new Set(own.filter((part) => this.isOutdated(part)));
      if (outdated.size > 0) return [...outdated].filter((part) => !isBelow(part, outdated));

      const waiting = own.filter((part) => !part.needs && isAsked(part));
      const ready = waiting.filter(({ definition }) => maker.needs(definition, this.known).every(isMet));
      if (waiting.length > 0) return ready.length > 0 ? ready : waiting;
    }
    return [];
  }

  private isOutdated({ maker, definition, key, needs, expansion }: Part): boolean {
    if (!needs || (this.counts.get(key) ?? 0) >= MAX_EXPANSIONS) return false;
    if (expansion && !expansion.isCurrent(this.known)) return true;
    return !isDeepStrictEqual(needs, maker.needs(definition, this.known));
  }

  private async expand(part: Part): Promise<void> {
    const needs = part.maker.needs(part.definition, this.known);
    const expansion = await this.plan.expand(part, needs);
    Object.assign(part, { needs, expansion, children: this.partsAmong(expansion?.objects ?? [], part) });
    this.counts.set(part.key, (this.counts.get(part.key) ?? 0) + 1);
    this.plan.onProgress(this.counts.size, this.parts.length);
  }

  private partsAmong(objects: readonly BuiltObject[], parent: Part | undefined): Part[] {
    const parts: Part[] = [];
    for (const definition of objects) {
      const maker = this.plan.makers.find((one) => one.takes(definition));
      if (!maker) continue;
      const position = `${parent?.position ?? ''}/${parts.length}`;
      parts.push({ maker, definition, key: formatId(idOf(definition.value)), parent, position, children: [] });
    }
    return parts;
  }
}

export function isMet({ content }: Need): boolean {
  return content !== undefined;
}

function isBelow({ parent }: Part, others: ReadonlySet<Part>): boolean {
  return parent !== undefined && (others.has(parent) || isBelow(parent, others));
}
