import type { KnownApi } from '../../model/api.js';
import { isRemote, typeOf } from '../../model/applied.js';
import type { BuiltObject } from '../../model/build.js';
import { formatId, idOf, type ObjectId } from '../../model/object-id.js';
import type { Standing } from '../../model/standing.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { isDefinition } from '../api/definitions.js';
import { type Instance, instanceOf } from '../entries.js';
import { type FluxSetup, fluxSetupOf, mayInstallFlux } from '../flux-setup.js';
import { fluxVersionIn } from '../flux-version.js';
import { AddedTypes } from '../helm/api-list.js';
import type { Expansion } from './maker.js';

/** What the user says of a cluster. */
export interface Given {
  /** From `--with`. They come before Git's, which is how a decrypted copy takes an encrypted Secret's place. */
  readonly outside: readonly JsonObject[];
  /** From `--kubeconfig`. Git comes first, since a change to it is what is under review. */
  readonly live: readonly JsonObject[];
  readonly listed: KnownApi['listed'];
  readonly fluxVersion: string | undefined;
}

type Index = Map<string, JsonObject>;

/** What is known of one cluster so far. The objects that it finds are Flux's own, ConfigMaps and Secrets. */
export class Known {
  fluxVersion: string | undefined;
  private readonly outside: Index;
  private readonly live: Index;
  private made: Index = new Map();
  /** While a part is expanded again, its last objects stand in, or those that need them would go back and forth. */
  private earlier: Index = new Map();
  private readonly builtObjects = new WeakMap<JsonObject, BuiltObject>();
  private readonly definitions = new Set<JsonObject>();
  private addedTypes: AddedTypes | undefined;
  private all: JsonObject[] | undefined;
  private installers: readonly JsonObject[] = [];
  private setup: FluxSetup | undefined;

  /** A varied build has an `original`, whose versions and kinds it keeps. The outcome of a change has a `standing`. */
  constructor(
    private readonly given: Given,
    private readonly original?: Known,
    readonly standing?: Standing,
  ) {
    this.fluxVersion = original?.fluxVersion ?? given.fluxVersion;
    this.outside = original?.outside ?? indexOf(given.outside);
    this.live = original?.live ?? indexOf(given.live);
    this.made = original?.made ?? this.made;
  }

  find(id: ObjectId): JsonObject | undefined {
    const key = formatId(id);
    return this.outside.get(key) ?? this.made.get(key) ?? this.earlier.get(key) ?? this.live.get(key);
  }

  /** Undefined for one from outside Git. */
  builtAs(value: JsonObject): BuiltObject | undefined {
    return this.builtObjects.get(value) ?? this.original?.builtAs(value);
  }

  artifactGenerators(): readonly JsonObject[] {
    return generatorsAmong(this.everything());
  }

  inputProviders(): readonly JsonObject[] {
    return providersAmong(this.everything());
  }

  /** What flux-operator is told, also through the values of its chart. */
  instances(): readonly Instance[] {
    return instancesAmong(this.everything());
  }

  /** The kinds that the cluster has besides Kubernetes' own. */
  get types(): AddedTypes {
    if (this.original) return this.original.types;
    if (this.addedTypes) return this.addedTypes;
    const types = new AddedTypes(this.given.listed, this.fluxVersion);
    for (const value of [...this.given.outside, ...this.definitions]) types.learn(value);
    return (this.addedTypes = types);
  }

  get fluxSetup(): FluxSetup {
    if (this.original) return this.original.fluxSetup;
    const installers = (): JsonObject[] => [...this.given.outside.filter(mayInstallFlux), ...this.installers];
    return (this.setup ??= fluxSetupOf(installers(), (id) => this.find(id), this.fluxVersion));
  }

  /** Objects that the build is likely to make. They only save a second expansion. */
  expect(values: readonly JsonObject[]): void {
    this.earlier = indexOf(values.filter((value) => !JSON.stringify(value).includes('${')));
    this.noteFluxVersion(fluxVersionIn(values));
  }

  /** Takes all that the cluster has made by now. The first object under a name stands. */
  learn(expansions: readonly Expansion[]): void {
    const made: Index = new Map();
    for (const { named, definitions, fluxVersion } of expansions.map(factsOf)) {
      for (const [key, object] of named) {
        if (!made.has(key)) made.set(key, object.value);
        this.builtObjects.set(object.value, object);
      }
      for (const value of definitions) this.define(value);
      this.noteFluxVersion(fluxVersion);
    }
    this.earlier = new Map([...this.earlier, ...this.made].filter(([key]) => !made.has(key)));
    this.made = made;
    this.all = undefined;
    this.installers = expansions.flatMap((expansion) => factsOf(expansion).installers);
    this.setup = undefined;
  }

  /** Drops the objects that nothing makes any more. False if there are none. */
  forget(): boolean {
    const hadSome = this.earlier.size > 0;
    this.earlier = new Map();
    this.all = undefined;
    this.setup = undefined;
    return hadSome;
  }

  private everything(): JsonObject[] {
    return (this.all ??= [...new Map([...this.earlier, ...this.made, ...this.outside]).values()]);
  }

  private define(value: JsonObject): void {
    if (!this.definitions.has(value)) this.addedTypes?.learn(value);
    this.definitions.add(value);
  }

  private noteFluxVersion(version: string | undefined): void {
    if (this.fluxVersion !== undefined || version === undefined || this.original) return;
    this.fluxVersion = version;
    // Flux's own kinds are among them.
    this.addedTypes = undefined;
  }
}

/** Whether it is of a kind that a part may need. */
export function isNeeded(value: JsonObject): boolean {
  const { group, kind } = typeOf(value);
  if (kind === 'FluxInstance' || kind === 'ResourceSetInputProvider') return true;
  return group === '' ? kind === 'ConfigMap' || kind === 'Secret' : group.endsWith('.fluxcd.io');
}

function indexOf(values: readonly JsonObject[]): Index {
  const entries = values.filter(isNeeded).map((value) => [formatId(idOf(value)), value] as const);
  return new Map(entries.toReversed());
}

const generatorsAmong = oncePer((all: JsonObject[]) => all.filter(({ kind }) => kind === 'ArtifactGenerator'));
const providersAmong = oncePer((all: JsonObject[]) => all.filter(({ kind }) => kind === 'ResourceSetInputProvider'));
const instancesAmong = oncePer((all: JsonObject[]) => all.flatMap((value) => instanceOf(value) ?? []));

const factsOf = oncePer(({ objects, kustomization }: Expansion) => {
  const own = objects.filter((object) => !isRemote(object));
  const named = own.filter(({ value }) => isNeeded(value));
  return {
    named: named.map((object) => [formatId(idOf(object.value)), object] as const),
    definitions: own.map(({ value }) => value).filter(isDefinition),
    installers: own.map(({ value }) => value).filter(mayInstallFlux),
    fluxVersion: kustomization && fluxVersionIn(objects.map(({ value }) => value)),
  };
});
