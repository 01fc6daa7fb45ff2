import type { FieldPath } from '../syntax/json.js';
import type { Fault } from './finding.js';

/**
 * Caps the work on one object where an API server waits for the answer, and notes each cap that is reached. Files and
 * builds have no caps, since a new fault could hide behind one.
 */
export class Bounds {
  private readonly reached = new Map<string, Fault>();
  private said = 0;

  constructor(private readonly apply: boolean) {}

  /** `usual` where caps apply. */
  capOf(usual: number): number {
    return this.apply ? usual : Infinity;
  }

  /** The entries within the cap. `what` names them in the plural. */
  first<Entry>(entries: Iterable<Entry>, cap: number, field: FieldPath, what: string): Entry[] {
    const taken: Entry[] = [];
    for (const entry of entries) {
      if (taken.length === this.capOf(cap)) {
        this.note(field, `${cap} ${what}`);
        break;
      }
      taken.push(entry);
    }
    return taken;
  }

  /** `amount` is the cap with its unit. */
  note(field: FieldPath, amount: string): void {
    const message = `admission stops at ${amount} here; run \`fluxgate check\` for the rest`;
    this.reached.set(JSON.stringify([field, amount]), { field, message });
  }

  hasNewlyReached(): boolean {
    return this.reached.size > this.said;
  }

  /** The caps that were reached since the last call. Each is handed out once, however many rules meet it. */
  newlyReached(): Fault[] {
    const fresh = [...this.reached.values()].slice(this.said);
    this.said = this.reached.size;
    return fresh;
  }
}
