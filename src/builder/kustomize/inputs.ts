import { posix } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomize-config.js';
import { type BuildProblem, type Place, PLACEHOLDER, type RepositoryFile } from '../../model/build.js';
import { PastLimit } from '../../syntax/cannot-check.js';
import { objectsIn, yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type FieldPath, isObject, type Json, type JsonObject, stringAt } from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import { decodeText } from '../../syntax/text.js';
import type { Artifact } from '../artifact.js';
import { withoutLogins } from '../fetch/failure.js';
import { CannotCheck, DoesNotBuild } from '../stop.js';
import { type Config, withUsualKeys } from './config.js';
import { configPathIn } from './flux-config.js';
import { encodingFaultIn, faultInConfig, syntaxFaultIn } from './invalid-file.js';
import { fieldsOfPlugin, type Inspect, inspected, KUSTOMIZATION, type Reference } from './known-fields.js';
import { whyMissing } from './missing-path.js';

const URL_FORM = /^(?:https?:|git::|[a-z][a-z0-9+.-]*:\/\/)/i;
// A host, and then a repository: two segments, or one that ends in `.git`. So `web@v1/base` is a folder.
const GIT_SHORT_FORM = /^(?:github\.com|[a-z][a-z\d-]*@[^:/?]*)[:/][^?]*(?:\/|\.git)/i;
// kustomize first tries such a URL as a file, and nothing in it marks where a repository ends.
const MAY_BE_FILE = /^https?:\/\/(?:(?![^?]*(?:\/\/|\.git(?:$|[/?])))|.*\.(?:ya?ml|json)(?:$|\?))/i;
// Git takes that for a path, in a folder of kustomize's own.
const GIT_PATH_FORM = /^[a-z][a-z\d-]*@(?!github\.com\/)[^:/]*\//i;

// Real repositories stay under ten.
const MAX_BASE_DEPTH = 100;

type Role = 'resources' | 'plugins';

/** A text of a kustomization that kustomize may load. */
interface Entry {
  readonly text: string;
  readonly reference: Reference;
  readonly config: Config;
  readonly field: FieldPath;
}

/**
 * All that kustomize will read for one build. The program has no root and no switch for remote bases, so it is run on
 * a copy of just these files, after every path in them has been found to stay inside the artifact.
 */
export class Inputs {
  /** Those of bases and components before the one that uses them. */
  readonly configs: Config[] = [];
  readonly files = new Map<string, RepositoryFile>();
  /** The configurations of plugins, as they were inspected, and the files that stand in for remote ones. */
  readonly rewritten = new Map<string, string>();
  /** The paths of the files that must hold objects. */
  readonly manifests = new Set<string>();
  /** The remote entries that are surely no single file. */
  readonly gitBases: Place[] = [];
  hasRemote = false;
  /** Offline: the URLs that kustomize gets a stand-in for, without their logins. */
  readonly unfetched: { readonly url: string; readonly isResource: boolean }[] = [];
  private readonly visited = new Set<string>();
  private readonly pluginLists = new Set<string>();

  /** Throws DoesNotBuild or CannotCheck. */
  constructor(
    readonly artifact: Artifact,
    readonly root: Config,
    private readonly options: { offline: boolean },
  ) {
    this.visit(root, 'resources', []);
  }

  private visit(config: Config, role: Role, users: readonly string[]): void {
    const { value, path } = config;
    const file = this.artifact.files.get(path);
    if (file) this.files.set(path, file);
    const trail = [...users, path];
    // In the order of the table, so that bases come first and the first fault does not depend on the file's order.
    const ordered = { ...Object.fromEntries(Object.keys(KUSTOMIZATION).map((key) => [key, undefined])), ...value };
    const inspect: Inspect = (text, reference, field) => this.inspect({ text, reference, config, field }, role, trail);
    Object.assign(value, inspected(ordered, KUSTOMIZATION, inspect));
    this.configs.push(config);
  }

  private inspect(entry: Entry, role: Role, trail: readonly string[]): string {
    const { text, reference, config, field } = entry;
    // kustomize refuses a text in place of a list.
    if (field.length === 1) return text;
    const inline = reference === 'patch' || reference === 'plugin' ? inlineObjects(text) : undefined;
    if (inline) return reference === 'patch' ? asNoPath(text) : this.inspectPlugins(inline, trail);

    const path = this.resolve(entry);
    const isRemote = path === undefined && nameIn(text, reference) !== '';
    if (isRemote && this.options.offline && role === 'resources' && onlyAdds(entry)) return this.standInFor(entry);
    if (isRemote) this.noteRemote(nameIn(text, reference));
    if (reference === 'base') this.addBase(path, entry, role, trail);
    else if (reference === 'plugin') this.addBase(path, entry, 'plugins', trail);
    else if (path !== undefined) this.take(path, config.placeOf(field));
    // kustomize reads such a path as YAML first, and might find a plugin in it that was not inspected.
    if (reference === 'plugin' && text.includes(':'))
      throw new CannotCheck('plugin', `${config.path} lists plugins by a path with a colon, so they are not run`);
    return text;
  }

  private addBase(path: string | undefined, { config, field }: Entry, role: Role, trail: readonly string[]): void {
    if (path === undefined && role === 'plugins')
      throw new CannotCheck('plugin', `${config.path} has a remote plugin, which is not run`);
    if (path === undefined) return;
    if (this.artifact.isFolder(path)) return this.addFolder(path, config.placeOf(field), role, trail);
    const file = this.take(path, config.placeOf(field));
    this.manifests.add(path);
    if (role === 'resources') return;
    refuseForeignBytes(file);
    const plugins = objectsIn(decodeText(file.read()));
    const fault = plugins ? undefined : syntaxFaultIn(file);
    if (fault) throw new DoesNotBuild(fault);
    if (!plugins) throw new CannotCheck('plugin', `the plugin configuration ${path} cannot be read, so it is not run`);
    this.rewritten.set(path, this.inspectPlugins(plugins, trail));
  }

  private addFolder(folder: string, place: Place, role: Role, trail: readonly string[]): void {
    const path = configPathIn(this.artifact, folder);
    if (path === undefined)
      fail('build-input-missing', place, `${folder} has no kustomization.yaml; add one, or list its files`);
    if (trail.includes(path)) fail('build-failed', place, `${folder} leads back to this file; remove the entry`);
    if (trail.length > MAX_BASE_DEPTH) throw new PastLimit(`${folder} lies more than ${MAX_BASE_DEPTH} bases deep`);
    // The paths in plugins mean other files for each kustomization that lists them.
    const visit = role === 'plugins' ? `${path} for ${this.userIn(trail)}` : path;
    if (this.visited.has(visit)) return;
    this.visited.add(visit);
    if (role === 'plugins') this.pluginLists.add(path);

    const config = readConfig(this.artifact, path);
    const onlyLists = Object.keys(config.value).every((key) => ['apiVersion', 'kind', 'resources'].includes(key));
    if (role === 'plugins' && !onlyLists) {
      throw new CannotCheck(
        'plugin',
        `${path} edits the configuration of plugins, so the files that they read cannot be told`,
      );
    }
    this.visit(config, role, trail);
  }

  /** The text that kustomize is given for these plugins. */
  private inspectPlugins(plugins: readonly JsonObject[], trail: readonly string[]): string {
    const user = this.userIn(trail);
    const inspect: Inspect = (text, reference) => {
      if (reference === 'patch' && inlineObjects(text)) return asNoPath(text);
      this.addPluginFile(nameIn(text, reference), user);
      return text;
    };
    const known = plugins.flatMap(withoutLists).map((plugin) => inspected(plugin, fieldsOfPlugin(plugin), inspect));
    return known.map((plugin) => `${jsonText(plugin)}\n`).join('---\n');
  }

  /** One that is missing is left for kustomize to report, since it does not load every field that is set. */
  private addPluginFile(name: string, user: string): void {
    const path = posix.join(posix.dirname(user), name);
    if (URL_FORM.test(name)) this.noteRemote(name);
    if (posix.isAbsolute(name) || isOutside(path)) {
      throw new CannotCheck(
        'plugin',
        `a plugin of ${user} names ${name}, which is outside the source, so it is not run`,
      );
    }
    const file = this.artifact.files.get(path);
    if (file) this.files.set(path, file);
  }

  /** The kustomization that runs a plugin, and not one that only gathers plugins. Their paths start there. */
  private userIn(trail: readonly string[]): string {
    return trail.findLast((path) => !this.pluginLists.has(path)) ?? this.root.path;
  }

  /** The path in the artifact. Undefined where the entry names nothing, or something remote. */
  private resolve({ text, reference, config, field }: Entry): string | undefined {
    const name = nameIn(text, reference);
    if (!name) return undefined;
    const path = posix.join(posix.dirname(config.path), name).replace(/\/$/, '');
    if (posix.isAbsolute(name) || /^(?:git::)?file:/i.test(name) || isOutside(path)) {
      fail(
        'build-input-missing',
        config.placeOf(field),
        `${name} is outside the source, where Flux reads nothing; move it in`,
      );
    }
    const mayBeCloned = (reference === 'base' || reference === 'plugin') && !this.artifact.files.has(path);
    if (!URL_FORM.test(name) && !(mayBeCloned && GIT_SHORT_FORM.test(name))) return path;
    if (GIT_PATH_FORM.test(name) && this.artifact.isFolder(path))
      fail('build-failed', config.placeOf(field), `kustomize takes ${name} for a Git address; write "./${name}"`);
    if (mayBeCloned && (field[0] === 'components' || !MAY_BE_FILE.test(name)))
      this.gitBases.push(config.placeOf(field));
    return undefined;
  }

  /** A resource becomes a file without objects, and a generator's file an unknown value. */
  private standInFor({ text, reference, config }: Entry): string {
    const url = nameIn(text, reference);
    const isResource = reference === 'base';
    const name = `fluxgate-remote-${this.unfetched.length}`;
    this.unfetched.push({ url: withoutLogins(url), isResource });
    this.rewritten.set(posix.join(posix.dirname(config.path), name), isResource ? '' : PLACEHOLDER);
    if (isResource) return name;
    return url === text ? `${posix.basename(url)}=${name}` : text.replace(url, name);
  }

  private noteRemote(url: string): void {
    if (this.options.offline) throw new CannotCheck('offline', needsRemote(withoutLogins(url)));
    this.hasRemote = true;
  }

  private take(path: string, place: Place): RepositoryFile {
    const file = this.artifact.files.get(path);
    if (!file) fail('build-input-missing', place, whyMissing(this.artifact, path));
    this.files.set(path, file);
    return file;
  }
}

export function needsRemote(url: string): string {
  return `it needs the remote ${url}; run without --offline`;
}

/** A component or a patch may change any object. kustomize refuses a second `=` in a generator's file. */
function onlyAdds({ text, reference, field }: Entry): boolean {
  if (reference === 'keyed-file') return !nameIn(text, reference).includes('=');
  return reference === 'base' && field[0] !== 'components';
}

export function readConfig(artifact: Artifact, path: string): Config {
  const file = artifact.files.get(path) as RepositoryFile;
  const beside = KUSTOMIZATION_FILES.map((name) => posix.join(posix.dirname(path), name));
  const second = beside.flatMap((other) => (other === path ? [] : (artifact.files.get(other) ?? []))).at(0);
  if (second) {
    const message = `kustomize refuses a second kustomization file beside ${posix.basename(path)}; keep one`;
    fail('build-failed', { file: second, field: [] }, message);
  }
  refuseForeignBytes(file);
  let value: Json;
  try {
    value = yamlToJson(decodeText(file.read())) ?? {};
  } catch (error) {
    if (error instanceof CannotCheck) throw error;
    throw new DoesNotBuild(faultInConfig(file, error));
  }
  if (!isObject(value))
    fail('build-file-invalid', { file, field: [] }, 'this is no kustomization; list files under "resources:"');
  return { path, value: withUsualKeys(value), placeOf: (field) => ({ file, field }) };
}

/** For a file that kustomize gets as fluxgate has read it, and so would not refuse. */
function refuseForeignBytes(file: RepositoryFile): void {
  const fault = encodingFaultIn(file);
  if (fault) throw new DoesNotBuild(fault);
}

function isOutside(path: string): boolean {
  return path === '..' || path.startsWith('../');
}

function fail(cause: BuildProblem['cause'], place: Place, message: string): never {
  throw new DoesNotBuild({ ...place, cause, message });
}

function nameIn(text: string, reference: Reference): string {
  return reference === 'keyed-file' ? text.slice(text.indexOf('=') + 1) : text;
}

/** kustomize takes a patch that it cannot parse for a path. With a final newline, that path leads to no file. */
function asNoPath(patch: string): string {
  return `${patch}\n`;
}

/** For an entry that may be a path or YAML. */
function inlineObjects(text: string): JsonObject[] | undefined {
  const objects = objectsIn(text);
  return objects?.length ? objects : undefined;
}

/** kustomize takes the items of any kind of list for objects of their own. */
function withoutLists(object: JsonObject): JsonObject[] {
  const { items } = object;
  const isList = stringAt(object, 'kind')?.endsWith('List') && Array.isArray(items) && items.every(isObject);
  return isList ? items.flatMap(withoutLists) : [object];
}
