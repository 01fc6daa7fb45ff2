import type { FeatureGates } from '../flux/feature-gates.js';
import type { Answer } from '../flux/versions/answer.js';
import type { Gap } from '../syntax/cannot-check.js';
import { type FieldPath, type JsonObject, stringAt, valueAt } from '../syntax/json.js';
import type { KnownApi } from './api.js';
import type { Doubt } from './doubt.js';
import type { Fault } from './finding.js';
import { type ObjectId, storageKeyOf } from './object-id.js';
import type { BuiltRelease, Rendering } from './release.js';
import type { Substitution } from './substitution.js';

// What `check --build` hands to its rules: one cluster, as Flux would build it from the repository.

/** Stands in a finished object for a value that cannot be known. It passes for a name, so that the build goes on. */
export const PLACEHOLDER = 'fluxgate-unknown';

/** Whether the value, at any depth, rests on a placeholder. */
export function holdsPlaceholder(value: unknown): boolean {
  return JSON.stringify(value)?.includes(PLACEHOLDER) ?? false;
}

/** The field holds a placeholder, or is absent because one stands for its parent. */
export function restsOnPlaceholder(value: unknown, field: FieldPath): boolean {
  const parents = field.map((_, depth) => stringAt(value, ...field.slice(0, depth)));
  return holdsPlaceholder([valueAt(value, ...field), ...parents]);
}

export interface RepositoryFile {
  /** As the user would write it; for a fetched source, its path there. */
  readonly path: string;
  /** The `KIND/NAMESPACE/NAME` of the source, for a file that is not on the user's disk. */
  readonly fetchedFrom?: string;
  read(): Buffer;
}

/** A field of a finished object, or of a file. The report traces an object's field to the line that set it. */
export interface Place {
  readonly object?: BuiltObject;
  readonly file?: RepositoryFile;
  readonly field: FieldPath;
  /** In a file: which of its documents holds the field; by default the first. */
  readonly document?: number;
  /** In a file's text, for what is no field. */
  readonly offset?: number;
}

/** A place, down to a position within the field's string. */
export interface Spot extends Place, Pick<Fault, 'line' | 'column'> {
  /** Text to point at within the field's string as it was written, such as `${NAME}`. */
  readonly excerpt?: string;
}

export interface BuildFault extends Fault, Spot {
  /** The line to change, where that is not the field's own: a value in a ConfigMap, or a chart's template. */
  readonly at?: Spot;
  /** With one, the fault stays a warning. */
  readonly doubt?: Doubt;
  /** Faults that say the same and share this have one cause, wherever each lies. The report has the first. */
  readonly origin?: string;
  /** A release has it only if the change upgrades it. */
  readonly isOfUpgrade?: boolean;
}

/** Where an object comes from. Reading a field may run kustomize again, so a rule does that only for a finding. */
export interface Origin {
  /** Its manifest, or the kustomization.yaml whose generator made it. Absent for a remote base's. */
  readonly file: RepositoryFile | undefined;
  /** Those that selected it, in order. */
  readonly patches: readonly BuiltPatch[];
}

/** Adds the origin's fields without reading them. */
export function withOrigin<Rest extends object>(rest: Rest, origin: Origin): Rest & Origin {
  return {
    ...rest,
    get file() {
      return origin.file;
    },
    get patches() {
      return origin.patches;
    },
  };
}

export interface BuiltObject extends Origin {
  /** As Flux would apply it. */
  readonly value: JsonObject;
  /** For an object of a chart, that of its HelmRelease. */
  readonly applier: BuiltKustomization;
  /** It is encrypted with SOPS. If its Kustomization decrypts, the encrypted values are placeholders. */
  readonly encrypted: boolean;
  /** For an encrypted one, its `data` and `stringData` as Git has them. They tell when it changes. */
  readonly ciphertext?: JsonObject;
  /** Its own labels or annotations, where Flux drops them all because one is no string. */
  readonly dropped?: { readonly labels?: JsonObject; readonly annotations?: JsonObject };
  /** Absent where Flux substitutes nothing. */
  readonly substitution: Substitution | undefined;
  /** For an object that a chart renders. It has no `file`, and its `patches` are the post-renderers'. */
  readonly rendering?: Rendering;
  /** For an object that a ResourceSet makes: where in the set one of its fields is written. */
  readonly inTemplate?: (field: FieldPath) => Spot;
}

/** One patch in one build. A base's or component's patch has one of these in each build that uses it. */
export interface BuiltPatch {
  /** Of its entry, in a kustomization.yaml or a Flux Kustomization. */
  readonly entry: Place;
  /** The file that holds its text, unless the entry does. */
  readonly file: RepositoryFile | undefined;
  readonly text: string;
  readonly target: JsonObject | undefined;
  /** False too where that cannot be told, as beside a patch that deletes. It may run kustomize again. */
  selectsNothing(): boolean;
}

/** A folder with a kustomization.yaml that a build went through. */
export interface BuiltFolder {
  readonly config: RepositoryFile;
  /** The YAML files that this build does not read, beside it or beside what it lists. A folder is its kustomization.yaml. */
  readonly unread: readonly RepositoryFile[];
}

/** Why a Kustomization does not build. Each cause is a rule. */
export interface BuildProblem extends BuildFault {
  readonly cause:
    | 'source-fails'
    | 'kustomization-path'
    | 'kustomization-cycle'
    | 'build-input-missing'
    | 'build-file-invalid'
    | 'resource-set-failed'
    | 'build-failed';
}

/** A Flux Kustomization, or a ResourceSet, which applies and prunes its objects in the same way. */
export interface BuiltKustomization {
  readonly value: JsonObject;
  /** The same, as an object of the Kustomization that applies it. Absent for a root that is not in Git. */
  readonly definition: BuiltObject | undefined;
  /** Unless it is `built`, nothing follows from an object's absence. It has some if a part of it is known. */
  readonly state: 'built' | 'failed' | 'unchecked';
  readonly problem: BuildProblem | undefined;
  readonly objects: readonly BuiltObject[];
  readonly patches: readonly BuiltPatch[];
  readonly folders: readonly BuiltFolder[];
  /** The entries that make kustomize clone a repository. */
  readonly gitBases: readonly Place[];
  /** Every file that kustomize reads for it. */
  readonly files: readonly RepositoryFile[];
  /** Offline: the remote resources that it is built without. */
  readonly leftOut?: readonly string[];
  /** For one that fails: whether any file of its source may hold the object. */
  readonly mayFind?: (id: ObjectId) => boolean;
}

/** What could not be fetched, decrypted or expanded. */
export interface Unchecked extends Gap {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** All that Flux would apply from one entry, or as much of it as was asked for. */
export interface Build {
  /** The entry, as a path from the repository's root. */
  readonly cluster: string;
  /** The root first. */
  readonly kustomizations: readonly BuiltKustomization[];
  /** What the Kustomizations apply. Those of one with `spec.kubeConfig` go to another cluster. */
  readonly objects: readonly BuiltObject[];
  /** Each HelmRelease, those that a chart renders too. */
  readonly releases: readonly BuiltRelease[];
  /** The other HelmReleases among the objects, which nothing has asked for, such as those that a change leaves alone. */
  readonly untouched: readonly BuiltRelease[];
  /**
   * With a base: the storage keys of the objects that the change leaves alone, and that are not reported on. They are
   * built for what they tell of others, and a rule that judges an object by itself passes them over.
   */
  readonly unaffected: ReadonlySet<string>;
  /** What exists outside Git: from `--with` and `--kubeconfig`, and the implied source of the root. */
  readonly outside: readonly JsonObject[];
  /** Every Kustomization and ResourceSet was built. */
  readonly complete: boolean;
  /** As `2.8`; undefined when neither a flag nor the repository says. */
  readonly fluxVersion: string | undefined;
  /** The text of what installs Flux, to look for its flags in. It may hold a Secret's values, so it is never printed. */
  readonly fluxSetup: readonly string[];
  readonly gates: FeatureGates;
  /** Whether Flux fails on an undefined variable, by its version and its feature gates. */
  readonly failsOnUndefined: Answer;
  /** As `1.34`; undefined when no flag says. */
  readonly kubeVersion: string | undefined;
  readonly api: KnownApi;
  /** Nothing was to be fetched. */
  readonly offline: boolean;
  readonly unchecked: readonly Unchecked[];
}

/** The Kustomization that applies the object, the one that applies that, and so on up to the root. */
export function appliersOf({ applier }: BuiltObject): BuiltKustomization[] {
  const appliers = new Set([applier]);
  // The root applies itself.
  for (const { definition } of appliers) if (definition) appliers.add(definition.applier);
  return [...appliers];
}

/** What the Kustomizations apply, and then what Helm applies. */
export function allObjectsOf({ objects, releases }: Pick<Build, 'objects' | 'releases'>): BuiltObject[] {
  return [...objects, ...releases.flatMap((release) => release.objects)];
}

/** Those of all objects that are judged by themselves. */
export function affectedIn(build: Pick<Build, 'objects' | 'releases' | 'unaffected'>): BuiltObject[] {
  const all = allObjectsOf(build);
  return build.unaffected.size === 0 ? all : all.filter(({ value }) => !build.unaffected.has(storageKeyOf(value)));
}

/** The release that renders the object, the one that renders its HelmRelease, and so on. */
export function releasesAbove({ rendering }: BuiltObject): BuiltRelease[] {
  return rendering ? [rendering.release, ...releasesAbove(rendering.release.definition)] : [];
}
