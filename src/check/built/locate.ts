import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { kindOf } from '../../flux/kinds.js';
import { nameOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import { appliersOf, type BuiltObject, type BuiltPatch, type RepositoryFile, type Spot } from '../../model/build.js';
import type { Manifest } from '../../model/file.js';
import type { Rendering } from '../../model/release.js';
import { type FieldPath, listAt, stringAt, valueAt } from '../../syntax/json.js';
import { decodeText } from '../../syntax/text.js';
import { excerptOf } from '../excerpt.js';
import { Locator } from '../position.js';
import { manifestsOf } from '../source-file.js';
import { fieldInPatch, sameEntries } from './patched-field.js';
import { spotBehind } from './rendered-field.js';
import { settingBehind } from './set-field.js';

export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly excerpt?: string;
  /** Where it is in a fetched source, when `file` can only show the Kustomization that applies it. */
  readonly elsewhere?: string;
  /** What `line` is a line of. For what a change removes, that is the base's file. */
  readonly source?: RepositoryFile;
}

interface OpenFile {
  readonly text: string;
  readonly locator: Locator;
  readonly manifests: readonly Manifest[];
}

// A patch may be set by a patch of a parent, and so on up the tree.
const MAX_STEPS = 50;
const MAY_SHOW_A_SECRET = /\bkind["']?\s*:\s*["']?Secret\b|secretGenerator/;

/** Traces a field of a finished object back to the line that the author would change. */
export class Tracer {
  private readonly files = new Map<RepositoryFile, OpenFile>();

  /** `fallback` is the path to show when nothing better is known. */
  constructor(private readonly fallback: string) {}

  locate(spot: Spot, steps = 0): Location {
    const { object, file, field } = spot;
    if (file) return this.inFile(file, spot, steps);
    if (!object || steps > MAX_STEPS) return { file: this.fallback, line: 1, column: 1 };

    if (object.inTemplate) return this.locate({ excerpt: spot.excerpt, ...object.inTemplate(field) }, steps + 1);
    if (object.rendering) return this.inChart(object, object.rendering, spot, steps);

    const manifest = object.file && this.manifestOf(object, object.file);
    const written = sameEntries(field, object.value, manifest?.value ?? null);
    const isAsWritten =
      manifest && isDeepStrictEqual(valueAt(manifest.value, ...written), valueAt(object.value, ...field));
    const patched = isAsWritten
      ? undefined
      : object.patches.map((patch) => inPatch(patch, object, spot)).findLast(Boolean);
    // An excerpt is text of the field as it was written, such as a variable.
    const mayBeSet = !isAsWritten && spot.excerpt === undefined;
    const changed = patched ?? (mayBeSet ? this.inSettings(object, field) : undefined);
    if (changed) return this.locate(changed, steps + 1);
    if (!object.file) return this.atApplier(object, steps);
    if (!manifest) return this.inGenerator(object, object.file, spot, steps);
    return this.inFile(
      object.file,
      { ...spot, document: manifest.document, field: [...manifest.root, ...written] },
      steps,
    );
  }

  /** Where a kustomization sets the field without a patch. The outer ones have the last word. */
  private inSettings(object: BuiltObject, field: FieldPath): Spot | undefined {
    const { definition, value, folders } = object.applier;
    const inSpec = definition && settingBehind(value.spec, object.value, field);
    if (inSpec) return { object: definition, field: ['spec', ...inSpec] };

    const spots = folders.flatMap(({ config }) => {
      const setting = settingBehind(this.open(config).manifests[0]?.value, object.value, field);
      return setting ? { object, file: config, field: setting } : [];
    });
    // The folders of other apps may have the same setting.
    const isAbove = ({ file }: { file: RepositoryFile }): boolean =>
      object.file?.path.startsWith(`${posix.dirname(file.path)}/`) ?? false;
    return spots.find(isAbove) ?? spots[0];
  }

  /** A rendered field comes from a post-renderer, from a value, or else from its template. */
  private inChart(object: BuiltObject, rendering: Rendering, spot: Spot, steps: number): Location {
    const patched = object.patches.map((patch) => inPatch(patch, object, spot)).findLast(Boolean);
    const written = patched ?? spotBehind(object.value, rendering, spot.field);
    if (written) return this.locate(written, steps + 1);
    const { definition } = rendering.release;
    const field = ['spec', valueAt(definition.value, 'spec', 'chartRef') ? 'chartRef' : 'chart'];
    return { ...this.locate({ object: definition, field }, steps + 1), elsewhere: rendering.template };
  }

  private inFile(file: RepositoryFile, spot: Spot, steps: number): Location {
    const { text, locator } = this.open(file);
    const { document = 0, excerpt, object } = spot;
    const fieldStart = spot.offset ?? locator.offsetOf({ document, root: [] }, spot);
    const found = excerpt === undefined ? -1 : text.indexOf(excerpt, fieldStart);
    const { line, column } = locator.positionAt(found === -1 ? fieldStart : found);
    if (file.fetchedFrom)
      return { ...this.atApplier(object, steps), elsewhere: `${file.path}:${line} of ${file.fetchedFrom}` };
    const isPrivate = object?.value.kind === 'Secret' || MAY_SHOW_A_SECRET.test(text);
    return {
      file: file.path,
      source: file,
      line,
      column,
      excerpt: isPrivate ? undefined : excerptOf(locator, line, []),
    };
  }

  /** The nearest Kustomization whose own file is on the user's disk. */
  private atApplier(object: BuiltObject | undefined, steps: number): Location {
    const isOnDisk = (one: BuiltObject | undefined): boolean => one?.file !== undefined && !one.file.fetchedFrom;
    if (object && kindOf(object.value) === 'HelmRelease' && isOnDisk(object)) {
      return this.locate({ object, field: ['spec', 'chart'] }, steps + 1);
    }
    const itself = object && kindOf(object.value) === 'Kustomization' ? [object] : [];
    const above = object ? appliersOf(object).map(({ definition }) => definition) : [];
    return this.locate({ object: [...itself, ...above].find(isOnDisk), field: ['spec', 'path'] }, steps + 1);
  }

  /** Prefixes, suffixes and variables may have changed its name, so the best match is taken. */
  private manifestOf({ value }: BuiltObject, file: RepositoryFile): Manifest | undefined {
    const { kind, metadata } = asObject(value);
    const scoreOf = (manifest: Manifest): number => {
      const { name = '', namespace } = asObject(manifest.value).metadata;
      const parts = name.split(/\$\{[^}]*\}/);
      const matched = parts.every((part) => metadata.name?.includes(part)) ? parts.join('').length + 1 : 0;
      return 2 * matched + (namespace === metadata.namespace ? 1 : 0);
    };
    const candidates = this.open(file).manifests.filter((manifest) => asObject(manifest.value).kind === kind);
    return candidates.toSorted((one, other) => scoreOf(other) - scoreOf(one))[0];
  }

  /** In the file that a ConfigMap's key is made from, where that has the excerpt. */
  private inGenerator(object: BuiltObject, config: RepositoryFile, { field, excerpt }: Spot, steps: number): Location {
    const generator = this.generatorOf(object, config);
    const entries = listAt(this.open(config).manifests[0]?.value, ...generator, 'files').map(
      (entry) => stringAt(entry) ?? '',
    );
    const entry = entries.find((one) => one.startsWith(`${field[1]}=`) || posix.basename(one) === field[1]) ?? '';
    const path = posix.join(posix.dirname(config.path), entry.slice(entry.indexOf('=') + 1));
    const file =
      object.value.kind === 'ConfigMap' && excerpt ? object.applier.files.find((one) => one.path === path) : undefined;
    const offset = file && excerpt ? decodeText(file.read()).indexOf(excerpt) : -1;
    if (file && offset >= 0) return this.inFile(file, { object, field: [], offset }, steps);
    return this.inFile(config, { object, field: generator }, steps);
  }

  private generatorOf({ value }: BuiltObject, file: RepositoryFile): FieldPath {
    const list = value.kind === 'Secret' ? 'secretGenerator' : 'configMapGenerator';
    const generators = listAt(this.open(file).manifests[0]?.value, list);
    const position = generators.findIndex((entry) => nameOf(value).includes(stringAt(entry, 'name') ?? ''));
    return position === -1 ? [] : [list, position];
  }

  private open(file: RepositoryFile): OpenFile {
    const known = this.files.get(file);
    if (known) return known;
    const text = decodeText(file.read());
    const { manifests } = manifestsOf(text, { hasMarkers: false, isKustomization: false });
    const opened = { text, locator: new Locator(text), manifests };
    this.files.set(file, opened);
    return opened;
  }
}

/** Where the patch sets the field, if it does. */
function inPatch({ entry, file, text }: BuiltPatch, object: BuiltObject, spot: Spot): Spot | undefined {
  const found = fieldInPatch(text, object.value, spot.field);
  if (!found) return undefined;
  if (file) return { ...spot, ...found, file };

  // The patch is a string in its entry.
  const locator = new Locator(text);
  const position = locator.positionAt(locator.offsetOf({ document: found.document, root: [] }, { ...spot, ...found }));
  const isBareText = entry.field.at(-2) === 'patchesStrategicMerge';
  const field = isBareText ? entry.field : [...entry.field, 'patch'];
  return { object, ...entry, field, ...position, excerpt: spot.excerpt };
}
