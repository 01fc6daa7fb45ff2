import { secretTextsIn } from '../../builder/secrets/decoy-files.js';
import type { Build, RepositoryFile } from '../../model/build.js';
import { MASKED } from '../../model/masking.js';
import { commentsOf } from './file-comments.js';

/** A comment in a Secret's `|` block, or in a generator's file, is a part of its data. Its reason is not printed. */
export class SecretReasons {
  private readonly files = new Set<RepositoryFile>();
  private readonly texts = new Set<string>();

  /** For each file whose comments may be quoted. */
  add(file: RepositoryFile): void {
    if (this.files.has(file) || commentsOf(file).length === 0) return;
    this.files.add(file);
    this.read([file]);
  }

  /** Only its build tells what a file is used as. */
  survey({ kustomizations }: Build): void {
    for (const { files } of kustomizations) if (files.some((file) => this.files.has(file))) this.read(files);
  }

  shown(reason: string): string {
    return this.isSecret(reason) ? MASKED : reason;
  }

  isSecret(reason: string): boolean {
    return [...this.texts].some((text) => text.includes(reason));
  }

  private read(files: readonly RepositoryFile[]): void {
    for (const text of secretTextsIn(files)) if (/fluxgate/i.test(text)) this.texts.add(text);
  }
}
