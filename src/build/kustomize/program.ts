import { createHash } from 'node:crypto';
import { mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { JsonObject } from '../../syntax/json.js';
import type { ResultCache } from '../cache.js';
import { CannotCheck } from '../stop.js';
import { findProgram, LimitReached, type Tools } from '../tools.js';
import type { Config } from './config.js';
import type { Inputs } from './inputs.js';

/** Exactly one is set. */
export interface Printed {
  readonly output?: string;
  /** Without the temporary folder's name and Go's addresses, so that two runs can be compared. */
  readonly error?: string;
}

type Content = Buffer | string;

const INSTALL = 'install version 5 from https://kubectl.docs.kubernetes.io/installation/kustomize/';

/** The real `kustomize`, with its results cached. */
export class Kustomize {
  /** A limit depends on the machine, so it is not cached; but one run need not wait for it twice. */
  private readonly stopped = new Map<string, CannotCheck>();

  private constructor(
    private readonly program: string,
    private readonly version: string,
    private readonly tools: Tools,
    private readonly cache: ResultCache,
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
    return new Kustomize(program, version, tools, cache);
  }

  /** `edit` gives the content for each kustomization.yaml. Throws CannotCheck at a limit. */
  build(inputs: Inputs, edit: (config: Config) => JsonObject = ({ value }) => value): Promise<Printed> {
    // The files are read only in their turn, so that a thousand waiting builds hold none.
    return this.tools.inTurn(async () => {
      const contents = new Map<string, Content>(inputs.rewritten);
      for (const config of inputs.configs) contents.set(config.path, JSON.stringify(edit(config)));
      for (const [path, file] of inputs.files) if (!contents.has(path)) contents.set(path, file.read());

      const folder = posix.dirname(inputs.root.path);
      // What a remote base holds is not among the inputs.
      const key = inputs.hasRemote ? undefined : this.keyOf(folder, contents);
      const cached = key && this.cache.get(key);
      if (cached) return JSON.parse(cached) as Printed;
      const id = key?.toString('hex') ?? '';
      const earlier = this.stopped.get(id);
      if (earlier) throw earlier;
      const printed = await this.run(folder, contents, inputs).catch((error: unknown) => {
        if (key && error instanceof CannotCheck) this.stopped.set(id, error);
        throw error;
      });
      if (key) this.cache.set(key, JSON.stringify(printed));
      return printed;
    });
  }

  private keyOf(folder: string, contents: ReadonlyMap<string, Content>): Buffer {
    const hash = createHash('sha256').update(JSON.stringify(['kustomize', this.version, folder]));
    for (const [path, content] of contents)
      hash.update(JSON.stringify([path, Buffer.byteLength(content)])).update(content);
    return hash.digest();
  }

  private async run(folder: string, contents: ReadonlyMap<string, Content>, { hasRemote }: Inputs): Promise<Printed> {
    const copy = realpathSync(this.tools.newFolder());
    try {
      for (const [path, content] of contents) {
        mkdirSync(dirname(join(copy, path)), { recursive: true });
        writeFileSync(join(copy, path), content);
      }
      const args = ['build', '--load-restrictor', 'LoadRestrictionsNone', join(copy, folder)];
      // The collector takes a quarter of a short run's time.
      const env = {
        GOGC: '400',
        GOMEMLIMIT: '1GiB',
        GIT_TERMINAL_PROMPT: '0',
        GIT_ALLOW_PROTOCOL: hasRemote ? 'https:http:ssh' : '',
      };
      const { status, stdout, stderr } = await this.tools.run(this.program, args, { env });
      if (status === 0) return { output: stdout.toString() };
      const error = /^(?:Error|panic): (.*)/ms.exec(stderr)?.[1];
      if (error === undefined) throw new CannotCheck(`kustomize ended with status ${status}, and named no error`);
      return {
        error: error
          .replaceAll(`${copy}/`, '')
          .replaceAll(copy, '.')
          .replace(/0x[0-9a-f]{6,}/g, '')
          .trim(),
      };
    } catch (error) {
      throw error instanceof LimitReached ? new CannotCheck(`kustomize ${error.message}`) : error;
    } finally {
      rmSync(copy, { recursive: true, force: true });
    }
  }
}
