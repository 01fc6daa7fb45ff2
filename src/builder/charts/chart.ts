import { createHash } from 'node:crypto';
import { anything, listOf, shape, text, type ViewOf } from '../../flux/view.js';
import type { RepositoryFile } from '../../model/build.js';
import { PastLimit } from '../../syntax/cannot-check.js';
import { tryValuesToJson } from '../../syntax/go-yaml/to-json.js';
import { isObject, type JsonObject } from '../../syntax/json.js';
import { withLargeIntegers } from '../../syntax/large-integers.js';
import { decodeText } from '../../syntax/text.js';

/** By paths from the chart's root. A subchart's archive is unpacked into a folder. */
export type ChartFiles = ReadonlyMap<string, RepositoryFile>;

// Aliases multiply at each level.
const MAX_PARTS = 500;

const dependency = shape({
  name: text,
  alias: text,
  version: anything,
  repository: text,
  condition: text,
  tags: listOf(text),
});
export type Dependency = ViewOf<typeof dependency>;

const asMetadata = shape({
  name: text,
  version: anything,
  appVersion: anything,
  kubeVersion: text,
  dependencies: listOf(dependency),
}).view;

/** The chart itself or a subchart, under one of its names. */
export interface ChartPart {
  /** Empty, or with a final slash. */
  readonly folder: string;
  /** The keys that lead to its values. */
  readonly prefix: readonly string[];
  /** As Helm writes it before a template's path: `app/charts/db`. */
  readonly helmPath: string;
}

/** A chart in memory. It reads only what fluxgate needs; Helm judges the rest. */
export class Chart {
  readonly name: string;
  readonly version: string;
  readonly appVersion: string;
  readonly kubeVersion: string | undefined;
  readonly digest: string;
  /** The chart first. */
  readonly parts: readonly ChartPart[];
  /** As Helm gets them. They are read once, so that the digest stays true. */
  readonly contents: ReadonlyMap<string, Buffer>;
  private readonly maps = new Map<string, JsonObject>();

  /** Throws PastLimit. */
  constructor(readonly files: ChartFiles) {
    const sorted = [...files].sort(([one], [other]) => (one < other ? -1 : 1));
    this.contents = new Map(sorted.map(([path, file]) => [path, file.read()]));
    const hash = createHash('sha256');
    for (const [path, bytes] of this.contents) hash.update(JSON.stringify([path, bytes.length])).update(bytes);
    this.digest = hash.digest('hex');

    const { name = '', version, appVersion, kubeVersion } = asMetadata(this.mapAt('Chart.yaml'));
    this.name = name;
    this.version = versionText(version);
    this.appVersion = versionText(appVersion);
    this.kubeVersion = kubeVersion;
    this.parts = this.allParts();
  }

  /** Empty where there is no such file. */
  textAt(path: string): string {
    return decodeText(this.contents.get(path) ?? Buffer.alloc(0));
  }

  /** A YAML or JSON file; empty where it is absent or holds no map. */
  mapAt(path: string): JsonObject {
    const known = this.maps.get(path) ?? readMap(this.textAt(path)) ?? {};
    this.maps.set(path, known);
    return known;
  }

  /** `locked` prefers the versions of a lock file. */
  dependenciesOf(folder: string, { locked = false } = {}): readonly Dependency[] {
    const names = [...(locked ? ['Chart.lock', 'requirements.lock'] : []), 'Chart.yaml', 'requirements.yaml'];
    const lists = names.map((name) => asMetadata(this.mapAt(folder + name)).dependencies);
    return lists.find((list) => list.length > 0) ?? [];
  }

  /** Those of its parts, each once. */
  get folders(): string[] {
    return [...new Set(this.parts.map(({ folder }) => folder))];
  }

  /** The paths of a part's templates. */
  templatesOf(folder: string): string[] {
    return [...this.files.keys()].filter((path) => path.startsWith(`${folder}templates/`));
  }

  /** The path here of a file that Helm names. */
  pathOf(helmPath: string): string {
    const part = this.parts.findLast((one) => helmPath.startsWith(`${one.helmPath}/`));
    return part ? part.folder + helmPath.slice(part.helmPath.length + 1) : helmPath;
  }

  /** The folders of the subcharts right below a chart, each with its name. */
  subchartsOf(folder: string): { folder: string; name: string }[] {
    // Helm passes over a name that starts with a dot or an underscore.
    const isSubchart = (path: string): boolean =>
      path.startsWith(folder) && /^charts\/[^/._][^/]*\/Chart\.yaml$/.test(path.slice(folder.length));
    return [...this.files.keys()].filter(isSubchart).map((path) => ({
      folder: path.slice(0, -'Chart.yaml'.length),
      name: asMetadata(this.mapAt(path)).name ?? '',
    }));
  }

  private allParts(): ChartPart[] {
    const parts: ChartPart[] = [];
    const add = (part: ChartPart): void => {
      if (parts.push(part) > MAX_PARTS)
        throw new PastLimit(`the chart has over ${MAX_PARTS} subcharts, counting each alias; split it`);
      const dependencies = this.dependenciesOf(part.folder);
      for (const { folder, name } of this.subchartsOf(part.folder)) {
        const aliases = dependencies.filter((one) => one.name === name).map(({ alias }) => alias || name);
        for (const key of aliases.length > 0 ? aliases : [name])
          add({ folder, prefix: [...part.prefix, key], helmPath: `${part.helmPath}/charts/${key}` });
      }
    };
    add({ folder: '', prefix: [], helmPath: this.name });
    return parts;
  }
}

/** Helm takes a number for the text that it prints as. */
export function versionText(version: unknown): string {
  return typeof version === 'string' || typeof version === 'number' ? String(version) : '';
}

/** As Helm reads it. Undefined unless the text is YAML, and a map or empty. Throws PastLimit. */
export function readMap(text: string): JsonObject | undefined {
  const value = tryValuesToJson(text);
  if (value === null) return {};
  return isObject(value) ? withFloats(value) : undefined;
}

/** A copy, as Helm and helm-controller read values: every number is a float. */
export function withFloats(values: JsonObject): JsonObject {
  return withLargeIntegers(values, Number);
}

export function fileWith(path: string, content: Buffer | string, fetchedFrom: string): RepositoryFile {
  const bytes = Buffer.from(content);
  return { path, fetchedFrom, read: () => bytes };
}
