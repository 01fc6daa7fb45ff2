import { posix } from 'node:path';
import type { BuildProblem, Place, RepositoryFile } from '../../model/build.js';
import { objectsIn, yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type FieldPath, isObject, type Json, type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { decodeText } from '../../syntax/text.js';
import type { Artifact } from '../artifact.js';
import { CannotCheck, DoesNotBuild } from '../stop.js';
import { type Config, FILE_LISTS, GENERATOR_LISTS, PLUGIN_LISTS, withUsualKeys } from './config.js';
import { configPathIn } from './flux-config.js';
import { faultInConfig } from './invalid-file.js';
import { whyMissing } from './missing-path.js';
import { possibleFiles } from './plugin-files.js';

const URL_FORM = /^(?:https?:|git::|[a-z][a-z0-9+.-]*:\/\/)/i;
const GIT_SHORT_FORM = /^(?:gh:|github\.com[:/]|[a-z][\w-]*@)/i;

type Role = 'resources' | 'plugins';

/**
 * All that kustomize will read for one build. The program has no root and no switch for remote bases, so it is run on
 * a copy of just these files, after every path in them has been found to stay inside the artifact.
 */
export class Inputs {
  /** Those of bases and components before the one that uses them. */
  readonly configs: Config[] = [];
  readonly files = new Map<string, RepositoryFile>();
  /** The configurations of plugins, as they were inspected. */
  readonly rewritten = new Map<string, string>();
  /** The paths of the files that must hold objects. */
  readonly manifests = new Set<string>();
  hasRemote = false;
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
    const each = (list: string, visit: (field: FieldPath) => void): void =>
      listAt(value, list).forEach((_, position) => visit([list, position]));

    for (const list of ['resources', 'bases', 'components']) {
      each(list, (field) => this.addResource(config, field, role, trail));
    }
    for (const list of PLUGIN_LISTS) each(list, (field) => this.addPlugin(config, field, trail));
    for (const list of FILE_LISTS) each(list, (field) => this.addFile(config, field));
    for (const list of ['patches', 'patchesJson6902', 'replacements']) {
      each(list, (field) => this.addFile(config, [...field, 'path']));
    }
    each('patchesStrategicMerge', (field) => this.addMergePatch(config, field));
    for (const list of GENERATOR_LISTS) each(list, (field) => this.addGenerator(config, field));
    this.addFile(config, ['openapi', 'path']);
    this.configs.push(config);
  }

  private addResource(config: Config, field: FieldPath, role: Role, trail: readonly string[]): void {
    const path = this.resolve(config, field);
    if (path === undefined && role === 'plugins')
      throw new CannotCheck(`${config.path} has a remote plugin, which is not run`);
    if (path === undefined) return;
    if (this.artifact.isFolder(path)) return this.addFolder(path, config.placeOf(field), role, trail);
    const file = this.take(path, config.placeOf(field));
    this.manifests.add(path);
    if (role === 'resources') return;
    const plugins = objectsIn(decodeText(file.read()));
    if (!plugins) throw new CannotCheck(`the plugin configuration ${path} cannot be read, so it is not run`);
    this.rewritten.set(path, this.inspectPlugins(plugins, trail));
  }

  private addFolder(folder: string, place: Place, role: Role, trail: readonly string[]): void {
    const path = configPathIn(this.artifact, folder);
    if (path === undefined)
      fail('build-input-missing', place, `${folder} has no kustomization.yaml; add one, or list its files`);
    if (trail.includes(path)) fail('build-failed', place, `${folder} leads back to this file; remove the entry`);
    // The paths in plugins mean other files for each kustomization that lists them.
    const visit = role === 'plugins' ? `${path} for ${this.userIn(trail)}` : path;
    if (this.visited.has(visit)) return;
    this.visited.add(visit);
    if (role === 'plugins') this.pluginLists.add(path);

    const config = readConfig(this.artifact, path);
    const onlyLists = Object.keys(config.value).every((key) => ['apiVersion', 'kind', 'resources'].includes(key));
    if (role === 'plugins' && !onlyLists) {
      throw new CannotCheck(`${path} edits the configuration of plugins, so the files that they read cannot be told`);
    }
    this.visit(config, role, trail);
  }

  private addPlugin(config: Config, field: FieldPath, trail: readonly string[]): void {
    const inline = inlineObjects(config, field);
    if (!inline) return this.addResource(config, field, 'plugins', trail);
    replaceEntry(config, field, this.inspectPlugins(inline, trail));
  }

  private addMergePatch(config: Config, field: FieldPath): void {
    if (!inlineObjects(config, field)) return this.addFile(config, field);
    // kustomize takes what it cannot parse for a path. With a final newline, that path leads to no file.
    replaceEntry(config, field, `${stringAt(config.value, ...field)}\n`);
  }

  /** Each plugin has fields of its own, so whatever may name a file is taken for one. */
  private inspectPlugins(plugins: readonly Json[], trail: readonly string[]): string {
    const user = this.userIn(trail);
    for (const name of plugins.flatMap((plugin) => possibleFiles(plugin))) {
      const path = posix.join(posix.dirname(user), name);
      if (URL_FORM.test(name)) this.noteRemote(name);
      if (posix.isAbsolute(name) || isOutside(path)) {
        throw new CannotCheck(`a plugin of ${user} names ${name}, which is outside the source, so it is not run`);
      }
      const file = this.artifact.files.get(path);
      if (file) this.files.set(path, file);
    }
    return plugins.map((plugin) => `${JSON.stringify(plugin)}\n`).join('---\n');
  }

  /** The kustomization that runs a plugin, and not one that only gathers plugins. Their paths start there. */
  private userIn(trail: readonly string[]): string {
    return trail.findLast((path) => !this.pluginLists.has(path)) ?? this.root.path;
  }

  private addGenerator(config: Config, field: FieldPath): void {
    this.addFile(config, [...field, 'env']);
    for (const list of ['files', 'envs']) {
      listAt(config.value, ...field, list).forEach((_, position) => this.addFile(config, [...field, list, position]));
    }
  }

  private addFile(config: Config, field: FieldPath): void {
    const path = this.resolve(config, field);
    if (path !== undefined) this.take(path, config.placeOf(field));
  }

  /** The path in the artifact. Undefined where the field names nothing, or something remote. */
  private resolve(config: Config, field: FieldPath): string | undefined {
    const written = stringAt(config.value, ...field);
    // A generator's file may have its key before it.
    const name = field.at(-2) === 'files' ? written?.replace(/^[^=]*=/, '') : written;
    if (!name) return undefined;
    const path = posix.join(posix.dirname(config.path), name).replace(/\/$/, '');
    if (posix.isAbsolute(name) || /^(?:git::)?file:/i.test(name) || isOutside(path)) {
      fail(
        'build-input-missing',
        config.placeOf(field),
        `${name} is outside the source, where Flux reads nothing; move it in`,
      );
    }
    if (!URL_FORM.test(name) && (!GIT_SHORT_FORM.test(name) || this.artifact.files.has(path))) return path;
    this.noteRemote(name);
    return undefined;
  }

  private noteRemote(url: string): void {
    const withoutLogin = url.replace(/(?<=\/\/)[^/]*@/, '');
    if (this.options.offline) throw new CannotCheck(`it needs the remote ${withoutLogin}; run without --offline`);
    this.hasRemote = true;
  }

  private take(path: string, place: Place): RepositoryFile {
    const file = this.artifact.files.get(path);
    if (!file) fail('build-input-missing', place, whyMissing(this.artifact, path));
    this.files.set(path, file);
    return file;
  }
}

export function readConfig(artifact: Artifact, path: string): Config {
  const file = artifact.files.get(path) as RepositoryFile;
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

function isOutside(path: string): boolean {
  return path === '..' || path.startsWith('../');
}

function fail(cause: BuildProblem['cause'], place: Place, message: string): never {
  throw new DoesNotBuild({ ...place, cause, message });
}

function replaceEntry({ value }: Config, [list = '', position]: FieldPath, entry: string): void {
  value[list] = listAt(value, list).with(Number(position), entry);
}

/** For an entry that may be a path or YAML. */
function inlineObjects({ value }: Config, field: FieldPath): JsonObject[] | undefined {
  const objects = objectsIn(stringAt(value, ...field) ?? '');
  return objects?.length ? objects : undefined;
}
