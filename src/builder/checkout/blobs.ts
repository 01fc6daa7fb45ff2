import { blobsIn, type Git, linesOf } from '../git.js';
import { readGitFailure } from '../git-failure.js';

// Starting git costs as much as reading hundreds of manifests, and a build that needs one file needs those around it.
const NEIGHBOURS = 512;
const BATCH_BYTES = 8 * 2 ** 20;
const MAX_BLOB_MIB = 1024;

/** Blobs that are read from Git's objects when they are first needed. No filter runs, and nothing is fetched. */
export class Blobs {
  private readonly loaded = new Map<string, Buffer>();
  private inClone: ReadonlySet<string> | undefined;

  /** `ids` are in the order of their paths. */
  constructor(
    private readonly git: Git,
    private readonly ids: readonly string[],
  ) {}

  /** Undefined for one that a partial clone has not fetched. */
  read(id: string): Buffer | undefined {
    if (this.loaded.has(id) || !this.mayHave(id)) return this.loaded.get(id);
    const start = Math.floor(this.ids.indexOf(id) / NEIGHBOURS) * NEIGHBOURS;
    const near = this.ids.slice(start, start + NEIGHBOURS).filter((one) => !this.loaded.has(one) && this.mayHave(one));
    // It comes first, so that a neighbour which is large or missing only cuts the batch short.
    this.load([id, ...near], BATCH_BYTES);
    if (this.loaded.has(id)) return this.loaded.get(id);

    this.inClone ??= this.listInClone();
    if (!this.mayHave(id)) return undefined;
    const complaint = this.load([id], MAX_BLOB_MIB * 2 ** 20);
    if (this.loaded.has(id)) return this.loaded.get(id);
    throw this.git.failed(readGitFailure(complaint || `the blob ${id} is damaged, or over ${MAX_BLOB_MIB} MiB`));
  }

  private mayHave(id: string): boolean {
    return this.inClone?.has(id) ?? true;
  }

  /** Returns git's standard error. */
  private load(ids: readonly string[], maxBytes: number): string {
    const { stdout, stderr } = this.git.runNow(['cat-file', '--batch'], linesOf([...new Set(ids)]), maxBytes);
    for (const [id, content] of blobsIn(stdout)) this.loaded.set(id, content);
    return stderr;
  }

  private listInClone(): Set<string> {
    const args = ['rev-list', '--objects', '--no-object-names', '--ignore-missing', '--missing=allow-any', '--stdin'];
    const input = linesOf(this.ids);
    const { status, stdout, stderr } = this.git.runNow(args, input, input.length + BATCH_BYTES);
    if (status !== 0) throw this.git.failed(readGitFailure(stderr));
    return new Set(stdout.toString().split('\n'));
  }
}
