import { kindOf } from '../../flux/kinds.js';
import type { ObjectType } from '../../model/applied.js';
import type { BuiltObject, RepositoryFile } from '../../model/build.js';
import type { ObjectId } from '../../model/object-id.js';
import type { Extent } from '../../model/rule.js';
import { GIVEN_NAMESPACE } from '../../rules/references/broken-links.js';
import { declaredBy } from '../../rules/references/declared.js';
import { GRANT, needsGrant } from '../../rules/references/grant-missing.js';
import { Declarations } from '../../rules/references/inventory.js';
import { type Link, linksOf } from '../../rules/references/links.js';
import { isUncertain, seemsToMake } from '../../rules/references/made-by-chart.js';
import { listAt } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import type { ClusterBuilder } from '../cluster/cluster.js';
import type { Part } from '../cluster/expander.js';
import type { Outline } from '../cluster/outline.js';
import { recipesFor } from '../source/generator.js';
import { DEFINITION, whoIsNamedLike, whoMayDefine, whoSeemsToDefine } from './definitions.js';
import { type Difference, differencesIn } from './differences.js';
import { type ChangedFiles, questionsOnFiles, whoElseReads } from './file-questions.js';
import { questionsOn, questionsOnLastTaker, reachesEverything, typeToDefine } from './object-questions.js';
import { newLinksOf } from './new-links.js';
import { Order } from './order.js';
import { type Question, whoLeadsTo, whoMakes, whoReleasesFrom, wordFor } from './question.js';
import { questionsOnLosses, questionsOnSelectors } from './reference-questions.js';
import { isTouched, type Pair, pairsOf, Side } from './touched.js';

// Both sides build the same parts: those that the change touches, and those that may hold the answer to a question.
// What is left is the same on both sides, and no finding or plan rests on it.

// Only their objects tell whether a release's chart is in the repository.
const MAY_HOLD_CHECKOUT = ['GitRepository', 'HelmChart', 'ExternalArtifact'];

const ALL_KUSTOMIZATIONS: Question = { key: 'all', kustomization: () => true };

/** Finds out how much of a cluster a change needs built, and builds that. */
export class Reach {
  /** As `KIND/NAMESPACE/NAME`. */
  readonly touched = new Set<string>();
  /** Between the objects of the touched parts. */
  differences: readonly Difference[] = [];
  wantsAll: boolean;
  private readonly sides: readonly [Side, Side];
  private readonly wanted = new Set<string>();
  private readonly questions = new Map<string, Question>();
  /** How many of the questions each has been asked. */
  private readonly askedOf = new WeakMap<Outline, number>();

  constructor(
    before: ClusterBuilder,
    private readonly after: ClusterBuilder,
    private readonly changed: ChangedFiles,
  ) {
    this.sides = [new Side(before), new Side(after)];
    this.wantsAll = changed.reachesEverything;
    this.ask(questionsOnFiles(changed));
  }

  /** Whether all of that is built. */
  covers(extent: Extent): boolean {
    const counts = ({ maker }: Part): boolean => extent === 'cluster' || maker !== this.after.releases;
    return this.after.parts.filter(counts).every(({ expansion }) => expansion);
  }

  /** With `extent`, that much is built whatever the change. */
  async build(extent?: Extent): Promise<void> {
    this.wantsAll ||= extent === 'cluster';
    if (extent === 'kustomizations') this.ask([ALL_KUSTOMIZATIONS]);
    const isAsked = ({ key, parent }: Part): boolean => this.wantsAll || !parent || this.wanted.has(key);
    // One after the other, so that the second finds the first's results.
    do for (const { builder } of this.sides) await builder.expand(isAsked);
    while (await this.wantMore());
  }

  /** The surer and cheaper step comes first, since what it builds may settle the next. False when nothing is left. */
  private async wantMore(): Promise<boolean> {
    const pairs = pairsOf(...this.sides);
    const couldGrow = !this.wantsAll;
    if (await this.wantTouched(pairs)) return true;

    const touched = pairs.filter(({ key }) => this.touched.has(key));
    this.differences = touched.flatMap(({ before, after }) => differencesIn(before, after));
    this.wantsAll ||= this.differences.some(reachesEverything) || touched.some(isRepaired);
    if (this.wantsAll) return couldGrow;

    let answered = -1;
    for await (const questions of this.questionsFor(touched)) {
      this.ask(questions);
      if (this.questions.size === answered) continue;
      answered = this.questions.size;
      // What a release may make is better told once its source and its values are built.
      if ((await this.wantAnswers('kustomization')) || (await this.wantAnswers('release'))) return true;
    }
    return false;
  }

  private async wantTouched(pairs: readonly Pair[]): Promise<boolean> {
    const count = this.wanted.size;
    for (const pair of pairs) {
      if (this.touched.has(pair.key) || !(await isTouched(pair, this.sides, this.changed))) continue;
      this.touched.add(pair.key);
      this.wanted.add(pair.key);
    }
    return this.wanted.size > count;
  }

  private async *questionsFor(touched: readonly Pair[]): AsyncIterable<Question[]> {
    const objects = this.after.parts.flatMap(({ expansion }) => expansion?.objects ?? []);
    const inventory = byKindAndName(objects);
    const named = [...this.neededIds(), ...linkedIds(this.differences, inventory)];
    yield [
      ...this.differences.flatMap(questionsOn),
      ...this.differences.flatMap(questionsOnLosses),
      ...this.differences.flatMap((difference) => questionsOnLastTaker(difference, objects)),
      ...named.map((id) => ({ ...whoMakes(id), key: `holds ${id.kind} ${id.name}`, release: undefined })),
      ...objects
        .filter(passesFilesOn)
        .flatMap(({ value }) => declaredBy(value).map((id) => whoReleasesFrom(id.kind, wordFor(id)))),
      ...touched.flatMap(droppedFilesOf).flatMap((file) => whoElseReads(file) ?? []),
    ];

    const isGenerated = (id: ObjectId): boolean => recipesFor(id, this.after.known.artifactGenerators()).length > 0;
    const isThere = (id: ObjectId): boolean => inventory.has(`${id.kind} ${id.name}`) || isGenerated(id);
    // One without a name stands for all of its kind.
    const missing = named.filter((id) => !isThere(id) && id.name !== 'flux-system' && id.name !== '');
    yield missing.flatMap((id) => [whoLeadsTo(id), whoMakes(id)]);

    yield* this.questionsOnReferences(objects);
    yield* this.questionsOnKinds(touched);
  }

  /** Who defines the kinds that the change uses, and whether that comes in time. */
  private async *questionsOnKinds(touched: readonly Pair[]): AsyncIterable<Question[]> {
    const order = new Order(this.after.parts);
    const awaited = order.awaitedAnew(this.differences, new Set(this.sides[0].builder.parts.map(({ key }) => key)));
    yield order.whoAre(awaited);

    const expansions = touched.flatMap(({ before, after }) => [before?.expansion, after?.expansion]);
    const lacked = (await Promise.all(expansions.map(async (one) => one?.lackedGroups?.() ?? []))).flat();
    const typesOf = (differences: readonly Difference[]): ObjectType[] =>
      differences.flatMap((difference) => typeToDefine(difference) ?? []);
    const used = order.objectsOf(awaited).map((object) => ({ before: undefined, after: object, object }));
    const types = typesOf([...this.differences, ...used]);
    yield [...lacked, ...types.map(({ group }) => group)].map(whoSeemsToDefine);
    const undefinedTypes = types.filter((type) => !this.after.known.types.knowsScopeOf(type));
    const open = [...lacked, ...undefinedTypes.map(({ group }) => group)];
    yield open.map(whoIsNamedLike);
    yield open.map(whoMayDefine);

    const added = typesOf([...this.differences.filter(({ before }) => !before), ...used]);
    yield order.whatBringersAwait([...new Set(added.map(({ group }) => group))]);
  }

  /** Who makes what the changed pods, routes and the like newly name or select, unless that is built already. */
  private *questionsOnReferences(objects: readonly BuiltObject[]): Iterable<Question[]> {
    const values = objects.map(({ value }) => value);
    const releases = this.after.parts.flatMap(({ expansion }) => expansion?.release ?? []);
    const unchecked = new Set(releases.flatMap(({ state, definition }) => (state === 'unchecked' ? [definition] : [])));
    const links = this.differences
      .flatMap(newLinksOf)
      .filter(({ purpose, optional }) => purpose === 'object' && !optional)
      .filter(({ isInValues, owner }) => !isInValues || unchecked.has(owner));
    const grants = links.filter(needsGrant).map(({ namespace }) => ({ kind: GRANT, namespace, name: '' }));
    const built = new Declarations(links.length > 0 ? values : []);
    const open = links.filter((link) => !built.mayHold(link));
    yield [...[...open, ...grants].map(whoMakes), ...questionsOnSelectors(this.differences, values)];
    yield open.map(whoLeadsTo);

    // Any Kustomization may show that Git manages the kind, or hold a look-alike.
    const uncertain = releases.filter(isUncertain);
    const isExplained = (link: Link): boolean =>
      uncertain.some(
        ({ definition }) => !(link.isInValues && definition === link.owner) && seemsToMake(definition.value, link),
      );
    if (!open.every(isExplained)) yield [ALL_KUSTOMIZATIONS];
  }

  /** What the built parts read, and what the outlines of the others rest on. */
  private neededIds(): ObjectId[] {
    const [, fresh] = this.sides;
    const built = this.sides.flatMap(({ builder }) => builder.parts.flatMap(({ needs = [] }) => needs));
    const outlined = this.after.parts.flatMap((part) => {
      const needs = part.expansion ? [] : fresh.needsOf(part);
      return part.maker === this.after.releases ? needs.filter(({ id }) => MAY_HOLD_CHECKOUT.includes(id.kind)) : needs;
    });
    return [...new Map([...built, ...outlined].map(({ id }) => [`${id.kind} ${id.name}`, id])).values()];
  }

  private ask(questions: readonly Question[]): void {
    for (const question of questions) this.questions.set(question.key, question);
  }

  /** A part that is not wanted is the same on both sides, so the new side speaks for it. */
  private async wantAnswers(kind: 'kustomization' | 'release'): Promise<boolean> {
    const count = this.wanted.size;
    const questions = [...this.questions.values()];
    const isOfKind = ({ maker }: Part): boolean => (maker === this.after.releases) === (kind === 'release');
    const searched: [Part, string[]][] = [];
    for (const part of this.after.parts.filter((one) => !one.expansion && isOfKind(one))) {
      const outline = await this.sides[1].outlineOf(part);
      const candidate = { definition: part.definition.value, outline };
      const unasked = questions.slice(this.askedOf.get(outline) ?? 0);
      this.askedOf.set(outline, questions.length);
      if (outline.isOpaque || unasked.some((question) => question[kind]?.(candidate))) this.wanted.add(part.key);
      const groups = kind === 'release' ? unasked.flatMap(({ group }) => group ?? []) : [];
      if (groups.length > 0 && outline.mayMakeKind(DEFINITION)) searched.push([part, groups]);
    }
    await Promise.all(searched.map(([part, groups]) => this.wantIfDefining(part, groups)));
    return this.wanted.size > count;
  }

  private async wantIfDefining({ key, definition }: Part, groups: readonly string[]): Promise<void> {
    if (await this.after.releases.mayDefine(definition, this.after.known, groups)) this.wanted.add(key);
  }
}

/** While a Kustomization is not built, several rules keep silent about the whole cluster. */
function isRepaired({ before, after }: Pair): boolean {
  const [was, is] = [before, after].map((part) => part?.expansion?.kustomization?.state);
  return was !== undefined && was !== 'built' && was !== is;
}

function droppedFilesOf({ before, after }: Pair): RepositoryFile[] {
  const [old = [], kept] = [before, after].map((part) => part?.expansion?.kustomization?.files);
  const isKept = new Set(kept);
  return old.filter((file) => !isKept.has(file));
}

/** A chart's files may reach a release through it, under any path. */
function passesFilesOn({ value }: BuiltObject): boolean {
  return (
    value.kind === 'HelmChart' || value.kind === 'ArtifactGenerator' || listAt(value, 'spec', 'include').length > 0
  );
}

/** By `KIND NAME`, each object under all that it declares. */
function byKindAndName(objects: readonly BuiltObject[]): Map<string, BuiltObject[]> {
  const index = new Map<string, BuiltObject[]>();
  for (const object of objects)
    for (const { kind, name } of declaredBy(object.value)) append(index, `${kind} ${name}`, object);
  return index;
}

/** What the changed objects newly name. Dependencies and includes are followed on, since they may form a cycle. */
function linkedIds(differences: readonly Difference[], inventory: ReadonlyMap<string, BuiltObject[]>): ObjectId[] {
  const links = new Set(differences.flatMap(newLinksOf).filter(({ purpose }) => purpose !== 'object'));
  const followed = new Set<BuiltObject>();
  // It also visits the entries that it adds.
  for (const { kind, name, owner } of links) {
    const others = kind === kindOf(owner.value) ? (inventory.get(`${kind} ${name}`) ?? []) : [];
    for (const other of others.filter((one) => !followed.has(one))) {
      followed.add(other);
      for (const link of linksOf(other)) if (link.kind === kind) links.add(link);
    }
  }
  return [...links].filter(({ kind, name }) => kind !== 'Namespace' || !GIVEN_NAMESPACE.test(name));
}
