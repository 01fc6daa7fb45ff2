import { posix } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomize-config.js';
import type { RepositoryFile } from '../../model/build.js';
import type { Decoy } from '../../model/variation.js';
import { objectsIn } from '../../syntax/go-yaml/to-json.js';
import { isObject, type Json, type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import { decodeText } from '../../syntax/text.js';
import { Artifact } from '../artifact.js';
import { withUsualKeys } from '../kustomize/config.js';
import { decoyText } from './decoys.js';
import { type Change, inPatch, maySelectSecret, withSecretData } from './secret-data.js';

// kustomize can copy a Secret's data into any object. To see where it goes, kustomize is given files with decoys.

// Only `replacements`, `vars` and their plugin copy a field.
const COPYING = /replacement|vars/i;

/** False only where no data can move. */
export function mayCopySecrets(files: readonly RepositoryFile[]): boolean {
  const texts = files.map((file) => decodeText(file.read()));
  return texts.some((text) => COPYING.test(text)) && texts.some((text) => /secret/i.test(text));
}

/** What SOPS has encrypted is unknown, and stays. */
export function changeFor(decoy: Decoy): Change {
  return (value, isEncoded) => {
    const text = typeof value === 'string' ? value : jsonText(value);
    if (text.includes('ENC[AES256_GCM,')) return value;
    if (!isEncoded) return decoyText(text, decoy);
    return Buffer.from(decoyText(Buffer.from(text, 'base64').toString(), decoy)).toString('base64');
  };
}

/** An artifact of just the files that one build reads. Undefined if none of them holds a Secret's data. */
export function withDecoys(artifact: Artifact, read: readonly RepositoryFile[], decoy: Decoy): Artifact | undefined {
  const isRead = new Set(read);
  const files = new Map([...artifact.files].filter(([, file]) => isRead.has(file)));
  const written = new Map([...files].map(([path, file]) => [path, decodeText(file.read())]));
  const texts = new DecoyTexts(written, changeFor(decoy)).all();
  const changed = [...files].filter(([path]) => texts.get(path) !== written.get(path));
  for (const [path, file] of changed) {
    const bytes = Buffer.from(texts.get(path) ?? '');
    files.set(path, { path: file.path, fetchedFrom: file.fetchedFrom, read: () => bytes });
  }
  return changed.length > 0 ? new Artifact({ regular: files, links: new Set() }, { ignore: '!*' }) : undefined;
}

/** The texts that these files hold as a Secret's data, a generator's files too. */
export function secretTextsIn(files: readonly RepositoryFile[]): string[] {
  const found: string[] = [];
  const keep: Change = (value) => {
    if (typeof value === 'string') found.push(value);
    return value;
  };
  new DecoyTexts(new Map(files.map((file) => [file.path, decodeText(file.read())])), keep).all();
  return found;
}

class DecoyTexts {
  private readonly texts = new Map<string, string>();

  constructor(
    private readonly written: ReadonlyMap<string, string>,
    private readonly change: Change,
  ) {}

  all(): Map<string, string> {
    for (const [path, text] of this.written) {
      const isConfig = KUSTOMIZATION_FILES.includes(posix.basename(path));
      const objects = isConfig || text.includes('SecretGenerator') ? objectsIn(text) : undefined;
      const changed = objects && this.inConfigs(objects, posix.dirname(path));
      if (!this.texts.has(path)) this.texts.set(path, changed ?? withSecretData(text, this.change));
    }
    return this.texts;
  }

  /** For a kustomization.yaml or a plugin's configuration. Undefined if it has no data of its own. */
  private inConfigs(configs: readonly JsonObject[], folder: string): string | undefined {
    const print = (objects: readonly Json[]): string => objects.map((one) => jsonText(one)).join('\n---\n');
    const usual = configs.map(withUsualKeys);
    const changed = usual.map((config) => {
      if (config.kind === 'SecretGenerator') return this.inGenerator(config, folder);
      for (const entry of [...listAt(config, 'patches'), ...listAt(config, 'patchesJson6902')]) {
        if (!isObject(entry) || !maySelectSecret(entry.target)) continue;
        this.inFile(folder, stringAt(entry, 'path'), (text) => inPatch(text, this.change) as string);
      }
      const generators =
        config.secretGenerator && listAt(config, 'secretGenerator').map((one) => this.inGenerator(one, folder));
      return withSecretData({ ...config, secretGenerator: generators }, this.change);
    });
    return print(changed) === print(usual) ? undefined : print(changed);
  }

  private inGenerator(generator: Json, folder: string): Json {
    if (!isObject(generator)) return generator;
    const whole = (text: string): string => this.change(text, false) as string;
    const afterKey = (line: string): string => line.replace(/(?<==).*/s, whole);
    for (const name of listAt(generator, 'files')) this.inFile(folder, stringAt(name)?.replace(/^[^=]*=/, ''), whole);
    for (const name of [...listAt(generator, 'envs'), generator.env]) {
      this.inFile(folder, stringAt(name), (text) => text.split(/\r?\n/).map(afterKey).join('\n'));
    }
    const literals = generator.literals && listAt(generator, 'literals').map((one) => afterKey(stringAt(one) ?? ''));
    return { ...generator, literals };
  }

  /** A plugin's paths start at the kustomization that lists it, so a file that is not beside it is found by its name. */
  private inFile(folder: string, name: string | undefined, changeText: (text: string) => string): void {
    if (name === undefined) return;
    const beside = posix.join(folder, name);
    const isMeant = (path: string): boolean =>
      this.written.has(beside) ? path === beside : posix.basename(path) === posix.basename(name);
    for (const [path, text] of this.written) if (isMeant(path)) this.texts.set(path, changeText(text));
  }
}
