import { createHash } from 'node:crypto';
import { realpathSync, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { JsonObject } from '../../syntax/json.js';
import { decodeText } from '../../syntax/text.js';
import type { ResultCache } from '../cache.js';
import { CachedRuns, type Ended } from '../cached-runs.js';
import { gitEnvironment } from '../environment.js';
import { writeFiles } from '../files.js';
import { findProgram, LAZY_COLLECTOR, type Tools } from '../tools.js';
import { readKustomize } from './adapter/read.js';
import type { Config } from './config.js';
import type { Inputs } from './inputs.js';
import type { KustomizeResult } from './result.js';

type Content = Buffer | string;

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
  build(inputs: Inputs, edit: (config: Config) => JsonObject = ({ value }) => value): Promise<KustomizeResult> {
    // The files are read only in their turn, so that a thousand waiting builds hold none.
    return this.tools.inTurn(async () => {
      const contents = new Map<string, Content>(inputs.rewritten);
      for (const config of inputs.configs) contents.set(config.path, JSON.stringify(edit(config)));
      for (const [path, file] of inputs.files) if (!contents.has(path)) contents.set(path, file.read());

      return this.resultOf(posix.dirname(inputs.root.path), contents, inputs);
    });
  }

  /** Builds a folder with just these files, which must name nothing outside it. Rejects as `build` does. */
  buildFiles(files: Readonly<Record<string, string>>): Promise<KustomizeResult> {
    const contents = new Map(Object.entries(files));
    return this.tools.inTurn(() => this.resultOf('.', contents, { hasRemote: false }));
  }

  private resultOf(
    folder: string,
    contents: ReadonlyMap<string, Content>,
    { hasRemote }: Pick<Inputs, 'hasRemote'>,
  ): Promise<KustomizeResult> {
    const texts = (): string[] => [...contents.values()].map((content) => decodeText(Buffer.from(content)));
    return this.runs.resultOf({
      // What a remote base holds is not among the inputs.
      digest: hasRemote ? undefined : this.keyOf(folder, contents),
      run: () => this.run(folder, contents, { hasRemote }),
      read: (ended) => readKustomize(ended, texts),
    });
  }

  private keyOf(folder: string, contents: ReadonlyMap<string, Content>): Buffer {
    const hash = createHash('sha256').update(JSON.stringify(['kustomize', this.version, folder]));
    for (const [path, content] of contents)
      hash.update(JSON.stringify([path, Buffer.byteLength(content)])).update(content);
    return hash.digest();
  }

  private async run(
    folder: string,
    contents: ReadonlyMap<string, Content>,
    { hasRemote }: Pick<Inputs, 'hasRemote'>,
  ): Promise<Ended> {
    const copy = realpathSync(this.tools.newFolder());
    try {
      writeFiles(copy, contents);
      const args = ['build', '--load-restrictor', 'LoadRestrictionsNone', join(copy, folder)];
      const env = { ...LAZY_COLLECTOR, ...gitEnvironment({ connects: hasRemote }) };
      const { status, stdout, stderr } = await this.tools.run(this.program, args, { env });
      return { status, stdout: stdout.toString(), stderr: stderr.replaceAll(`${copy}/`, '').replaceAll(copy, '.') };
    } finally {
      rmSync(copy, { recursive: true, force: true });
    }
  }
}
