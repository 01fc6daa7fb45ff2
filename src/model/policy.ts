import type { Kind } from '../flux/kinds.js';
import type { TextPosition } from '../syntax/text-position.js';
import type { Level } from './finding.js';
import type { ReviewRequest } from './request.js';
import type { Rule } from './rule.js';

export type StampName = 'postRenderers' | 'includes' | 'pinValues' | 'images';

/** What a level may depend on. A rule on a file may fault an object of any kind, which then has no `kind`. */
export type LevelQuery = Omit<ReviewRequest, 'kind'> & { readonly kind?: Kind };

/** What `check --build` needs to tell that an exemption is of no use. */
export interface Exemption {
  /** In the policy file, whose text may have an ignore comment there. */
  readonly place: TextPosition & { readonly file: string; readonly text: string };
  /** It names users or groups, of which a repository tells nothing. */
  readonly namesWriters: boolean;
  /** For any rule. */
  readonly matches: (write: LevelQuery) => boolean;
  readonly mayMatchIn: (namespace: string) => boolean;
}

/** The operator's choices, ready to ask. Immutable: a reload makes a new one. */
export interface Policy {
  /** Built-in rules, then custom ones. */
  readonly rules: readonly Rule[];
  /** After overrides, exemptions and audit mode. */
  levelOf(rule: Rule, write: LevelQuery): Level;
  readonly exemptions: readonly Exemption[];
  /** A custom rule asks who writes. Without one, the writer can only lift findings. */
  readonly readsUser: boolean;
  /** Nothing is denied: a stamp's refusal becomes a warning too. */
  readonly audit: boolean;
  readonly stamps: Readonly<Record<StampName, boolean>>;
  /** Whether `pin-values` may read and copy Secrets. */
  readonly pinSecrets: boolean;
  /** Where an ImagePolicy may be, besides the namespace of the object that names it. */
  readonly imagePolicyNamespaces: readonly string[];
}
