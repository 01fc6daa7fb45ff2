import { createHash } from 'node:crypto';
import { realpathSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { JsonObject } from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import { decodeText } from '../../syntax/text.js';
import type { ResultCache } from '../cache.js';
import { CachedRuns, type Ended } from '../cached-runs.js';
import { fetchEnvironment, gitEnvironment } from '../environment.js';
import { writeFiles } from '../files.js';
import { findProgram, LAZY_COLLECTOR, MAX_OUTPUT_MIB, type ToolResult, type Tools } from '../tools.js';
import { readKustomize } from './adapter/read.js';
import type { Config } from './config.js';
import type { Inputs } from './inputs.js';
import type { KustomizeResult } from './result.js';

type Content = Buffer | string;
type Edit = (config: Config) => JsonObject;

/** One folder to build, with all the files that it needs. */
interface Job {
  readonly folder: string;
  readonly contents: ReadonlyMap<string, Content>;
  readonly hasRemote: boolean;
}

/** A job's files on disk, and how to run kustomize on them. */
interface Copy {
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  ended(result: ToolResult): Ended;
  remove(): void;
}

// Twice a first run's limit, since origins add a few lines to each object.
const MAX_OUTPUT_BYTES = 2 * MAX_OUTPUT_MIB * 2 ** 20;

const INSTALL = 'install version 5 from https://kubectl.docs.kubernetes.io/installation/kustomize/';

/** The real `kustomize`, with its results cached. */
export class Kustomize {
  private constructor(
    private readonly program: string,
    private readonly version: string,
    private readonly tools: Tools,
    private readonly runs: CachedRuns,
  ) {}

  static async find(tools: Tools, cache: ResultCache): Promise<Kustomize> {
    const program = findProgram('kustomize');
    if (!program) throw new Error(`building needs kustomize on PATH; ${INSTALL}`);
    const { status, stdout } = await tools.run(program, ['version']).catch((error: Error) => {
      throw new Error(`${program} version ${error.message}`);
    });
    const version = stdout.toString().trim();
    if (status !== 0 || /\bv?[1-4]\.\d+\.\d+/.test(version))
      throw new Error(`${program} is too old or broken; ${INSTALL}`);
    return new Kustomize(program, version, tools, new CachedRuns('kustomize', tools, cache));
  }

  /** `edit` gives the content for each kustomization.yaml. Rejects with CannotCheck where the machine fails. */
  build(inputs: Inputs, edit: Edit = ({ value }) => value): Promise<KustomizeResult> {
    // The files are read only in their turn, so that a thousand waiting builds hold none.
    return this.tools.inTurn(() => this.resultOf(jobOf(inputs, edit)));
  }

  /** The same, blocking, for local inputs that have been built within the limits. Undefined where the machine fails. */
  buildNow(inputs: Inputs, edit: Edit): KustomizeResult | undefined {
    const job = jobOf(inputs, edit);
    const run = (): Ended => {
      const copy = this.copyOf(job);
      try {
        return copy.ended(this.tools.runNow(this.program, copy.args, { env: copy.env, maxBytes: MAX_OUTPUT_BYTES }));
      } finally {
        copy.remove();
      }
    };
    return this.runs.resultNow({ digest: this.keyOf(job), run, read: readerOf(job) });
  }

  /** Builds a folder with just these files, which must name nothing outside it. Rejects as `build` does. */
  buildFiles(files: Readonly<Record<string, string>>): Promise<KustomizeResult> {
    const contents = new Map(Object.entries(files));
    return this.tools.inTurn(() => this.resultOf({ folder: '.', contents, hasRemote: false }));
  }

  private resultOf(job: Job): Promise<KustomizeResult> {
    const run = async (): Promise<Ended> => {
      const copy = this.copyOf(job);
      try {
        return copy.ended(await this.tools.run(this.program, copy.args, { env: copy.env }));
      } finally {
        copy.remove();
      }
    };
    // What a remote base holds is not among the inputs.
    return this.runs.resultOf({ digest: job.hasRemote ? undefined : this.keyOf(job), run, read: readerOf(job) });
  }

  private keyOf({ folder, contents }: Job): Buffer {
    const hash = createHash('sha256').update(JSON.stringify(['kustomize', this.version, folder]));
    for (const [path, content] of contents)
      hash.update(JSON.stringify([path, Buffer.byteLength(content)])).update(content);
    return hash.digest();
  }

  private copyOf({ folder, contents, hasRemote }: Job): Copy {
    const copy = realpathSync(this.tools.newFolder());
    writeFiles(copy, contents);
    return {
      args: ['build', '--load-restrictor', 'LoadRestrictionsNone', join(copy, folder)],
      env: { ...LAZY_COLLECTOR, ...(hasRemote ? fetchEnvironment(this.tools) : gitEnvironment()) },
      ended: ({ status, stdout, stderr }) => ({
        status,
        stdout: stdout.toString(),
        stderr: stderr.replaceAll(`${copy}/`, '').replaceAll(copy, '.'),
      }),
      remove: () => rmSync(copy, { recursive: true, force: true }),
    };
  }
}

function jobOf(inputs: Inputs, edit: Edit): Job {
  const contents = new Map<string, Content>(inputs.rewritten);
  for (const config of inputs.configs) contents.set(config.path, jsonText(edit(config)));
  for (const [path, file] of inputs.files) if (!contents.has(path)) contents.set(path, file.read());
  return { folder: posix.dirname(inputs.root.path), contents, hasRemote: inputs.hasRemote };
}

function readerOf({ contents }: Job): (ended: Ended) => KustomizeResult {
  const texts = (): string[] => [...contents.values()].map((content) => decodeText(Buffer.from(content)));
  return (ended) => readKustomize(ended, texts);
}
