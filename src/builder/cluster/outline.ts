import type { RepositoryFile } from '../../model/build.js';
import type { ObjectId } from '../../model/object-id.js';

/** What can be told of a part without running a tool or fetching a chart. Each answer errs towards yes. */
export interface Outline {
  /** All that it reads of its source, and the manifests that it passes over. */
  readonly files: ReadonlySet<RepositoryFile>;
  /** Its files do not tell all, as with a remote base. So it is built. */
  readonly isOpaque: boolean;
  /** Why it does not come as far as a tool. Its files are then only those that it seems to name. */
  readonly stop?: { readonly reason: string; readonly mayHideFiles: boolean };
  /** The text that it is made from. */
  readonly text: OutlineText;
  mayMakeKind(kind: string): boolean;
  mayMake(id: ObjectId): boolean;
  /** It may make a Flux Kustomization or a ResourceSet, or a release of a chart that does. */
  readonly mayLeadOn: boolean;
}

const NAME_CHARACTER = /[\w.-]/;
const WORD = /[A-Za-z\d]+/g;

/** Texts to search for a name. With `assembles`, a name may be put together from their words. */
export class OutlineText {
  private joined: string | undefined;
  private words: ReadonlySet<string> | undefined;
  private assembles: boolean | undefined;

  constructor(
    private readonly read: () => readonly string[],
    private readonly assembling?: RegExp,
  ) {}

  get whole(): string {
    return (this.joined ??= this.read().join('\n'));
  }

  includes(text: string): boolean {
    return this.whole.includes(text);
  }

  mayName(name: string): boolean {
    if (hasName(this.whole, name)) return true;
    this.assembles ??= this.assembling?.test(this.whole) ?? false;
    if (!this.assembles) return false;
    const words = (this.words ??= new Set(this.whole.match(WORD)));
    return (name.match(WORD) ?? []).every((word) => isMadeOf(word, words));
  }
}

/** As a whole name, and not as a part of a longer one. */
export function hasName(text: string, name: string): boolean {
  if (name === '') return true;
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    // A line break in JSON ends in a letter.
    const before = text.slice(at - 2, at) === '\\n' ? '' : text.charAt(at - 1);
    if (!NAME_CHARACTER.test(before) && !NAME_CHARACTER.test(text.charAt(at + name.length))) return true;
  }
  return false;
}

/** `shop-web-config`, and `shop-web`: a chart or a controller adds a word to a name that it is given. */
export function startsOf(name: string): string[] {
  const start = name.replace(/-[a-z]+$/, '');
  return start === name ? [name] : [name, start];
}

/** As `prodweb` is of `prod` and `web`. */
function isMadeOf(word: string, parts: ReadonlySet<string>): boolean {
  const ends = new Set([0]);
  // It also visits the entries that it adds.
  for (const start of ends) {
    for (let end = start + 1; end <= word.length; end++) if (parts.has(word.slice(start, end))) ends.add(end);
  }
  return ends.has(word.length);
}

/** For a part that cannot be built, and so makes nothing. */
export function stoppedOutline(stop: Outline['stop']): Outline {
  const text = new OutlineText(() => []);
  return {
    files: new Set(),
    isOpaque: true,
    stop,
    text,
    mayMakeKind: () => false,
    mayMake: () => false,
    mayLeadOn: false,
  };
}
