import { posix } from 'node:path';
import type { RepositoryFile } from '../model/build.js';
import type { Gap } from '../syntax/cannot-check.js';
import { type IgnorePattern, isIgnored, parseIgnorePatterns } from '../syntax/ignore-patterns.js';
import type { Files } from './files.js';

export const IGNORE_FILE = '.sourceignore';
const ALWAYS_IGNORED = '.git/ .gitignore .gitmodules .gitattributes';
// A single pattern of the user's switches these off.
const IGNORED_BY_DEFAULT = [
  '*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip',
  '.github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml',
  'codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml',
].join(' ');

export const DEFAULT_PATTERNS = patternsOf(`${ALWAYS_IGNORED} ${IGNORED_BY_DEFAULT}`);

/** A folder whose content is not to be had, such as an include that cannot be fetched. */
export interface FolderGap extends Gap {
  readonly folder: string;
}

export interface ArtifactOptions {
  /** The source's `spec.ignore`. */
  readonly ignore?: string;
  /** In place of all other rules. */
  readonly patterns?: readonly IgnorePattern[];
  readonly gaps?: readonly FolderGap[];
  /** For a path that was dropped before the rules apply. */
  readonly whyOmitted?: (path: string) => string | undefined;
}

/** A source's files as source-controller hands them on. Paths are clean and relative; the root is `.`. */
export class Artifact {
  readonly files = new Map<string, RepositoryFile>();
  readonly commit: string | undefined;
  private readonly folders = new Map<string, Set<string>>([['.', new Set()]]);
  readonly gaps: readonly FolderGap[];
  private readonly patterns: readonly IgnorePattern[];

  constructor(
    private readonly source: Files,
    private readonly options: ArtifactOptions = {},
  ) {
    this.gaps = options.gaps ?? [];
    this.commit = source.commit;
    const patterns = options.patterns ?? rulesOf(source, options.ignore);
    this.patterns = patterns;
    const dropped = [...source.links];
    for (const [path, file] of source.regular) {
      if (isIgnored(patterns, path)) {
        dropped.push(path);
        continue;
      }
      this.files.set(path, file);
      this.enter(path);
    }
    this.keepFolders(patterns, [...dropped.map((path) => posix.dirname(path)), ...(source.folders ?? [])]);
  }

  isFolder(path: string): boolean {
    return this.folders.has(path);
  }

  /** It is a file or a folder, or may be one for what a gap holds. */
  mayHave(path: string): boolean {
    return this.files.has(path) || this.isFolder(path) || this.gapAt(path, { orBelow: true }) !== undefined;
  }

  /** The names in a folder, in Go's order. */
  list(folder: string): string[] {
    return [...(this.folders.get(folder) ?? [])].sort((one, other) => Buffer.from(one).compare(Buffer.from(other)));
  }

  /** A gap that the path lies in or, with `orBelow`, that lies below it. */
  gapAt(path: string, { orBelow = false } = {}): FolderGap | undefined {
    return this.gaps.find(({ folder }) => isWithin(path, folder) || (orBelow && isWithin(folder, path)));
  }

  /** For a path that the repository has and the artifact lacks. */
  whyLeftOut(path: string): string | undefined {
    const omitted = this.options.whyOmitted?.(path);
    if (omitted) return omitted;
    const link = [...this.source.links].find((candidate) => isWithin(path, candidate));
    if (link) return `${link} is a symbolic link, which Flux drops; name its target instead`;
    const ignored = [...this.source.regular.keys()].some((candidate) => isWithin(candidate, path));
    return ignored ? `the source's ignore rules leave it out; add "!/${path}" to ${IGNORE_FILE}` : undefined;
  }

  /** The default rules that keep a YAML file out now, and that end with the first rule of the user's own. */
  defaultsInUse(): string[] {
    if (this.patterns !== DEFAULT_PATTERNS) return [];
    const dropped = [...this.source.regular.keys()].filter((path) => /\.ya?ml$/.test(path) && !this.files.has(path));
    return IGNORED_BY_DEFAULT.split(' ').filter((line) => dropped.some((path) => isIgnored(patternsOf(line), path)));
  }

  /** Flux judges each folder by itself, so one stays when all that it holds is dropped. */
  private keepFolders(patterns: readonly IgnorePattern[], innermost: Iterable<string>): void {
    const folders = new Set(innermost);
    // It also visits the entries that it adds.
    for (const folder of folders) {
      if (this.isFolder(folder)) continue;
      folders.add(posix.dirname(folder));
      if (isIgnored(patterns, folder, { isFolder: true })) continue;
      this.folders.set(folder, new Set());
      this.enter(folder);
    }
  }

  private enter(path: string): void {
    const parent = posix.dirname(path);
    const isNew = !this.folders.has(parent);
    this.folders.set(parent, (this.folders.get(parent) ?? new Set<string>()).add(posix.basename(path)));
    if (isNew) this.enter(parent);
  }
}

export function isWithin(path: string, folder: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** As Flux resolves `spec.path` and an include's paths: `..` stops at the root. */
export function clampedPath(path = ''): string {
  return posix.resolve('/', path).slice(1) || '.';
}

function rulesOf(source: Files, ignore = ''): readonly IgnorePattern[] {
  const own = [...patternsIn(source), ...parseIgnorePatterns(ignore)];
  return own.length > 0 ? [...patternsOf(ALWAYS_IGNORED), ...own] : DEFAULT_PATTERNS;
}

function patternsOf(words: string): IgnorePattern[] {
  return parseIgnorePatterns(words.replaceAll(' ', '\n'));
}

// Those of a deeper folder come later, and so win.
function patternsIn({ regular }: Files): IgnorePattern[] {
  // Flux knows no other encoding than UTF-8, and takes a byte order mark for a part of the first pattern.
  const files = [...regular].filter(([path]) => posix.basename(path) === IGNORE_FILE);
  return files
    .sort(([one], [other]) => one.length - other.length)
    .flatMap(([path, file]) => parseIgnorePatterns(file.read().toString(), path.split('/').slice(0, -1)));
}
