import { hasName } from '../../builder/cluster/outline.js';
import type { MadeEdit } from '../../builder/repair/partial-change.js';
import type { Repair } from '../../builder/repair/repair.js';
import { keyOfPart, partsOf, substitutionFailuresOf, troublesOf } from '../../builder/repair/troubles.js';
import { Side } from '../../engine/change/sides.js';
import { nameOf } from '../../flux/metadata.js';
import {
  allObjectsOf,
  appliersOf,
  type Build,
  type BuiltObject,
  holdsPlaceholder,
  releasesAbove,
  type Spot,
} from '../../model/build.js';
import type { Policy } from '../../model/policy.js';
import { type FieldPath, formatPointer, valueAt } from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import type { TextPosition } from '../../syntax/text-position.js';
import { decodeText, literally } from '../../syntax/text.js';
import { type BuildFinding, overlap } from './judge-cluster.js';
import { type Location, Tracer } from './locate.js';
import { spotBehind } from './rendered-field.js';

/** Of the faults of a repaired base, tells those that its failure hid from those that the repair brings. */
export class HiddenFaults {
  private readonly tracer: Tracer;
  private readonly old: Side;
  /** As `KIND/NAMESPACE/NAME`, on the base. */
  private readonly parts: ReadonlySet<string>;
  private readonly troubled: ReadonlySet<string>;
  /** The objects that the repair takes away. */
  private readonly lost: readonly BuiltObject[];

  constructor(
    private readonly before: Build,
    private readonly repair: Repair,
    private readonly policy: Policy,
  ) {
    this.tracer = new Tracer(before.cluster);
    this.old = new Side(before);
    this.parts = partsOf(before);
    this.troubled = new Set(troublesOf(before).map(({ part }) => part));
    const repaired = new Side(repair.build);
    this.lost = allObjectsOf(before).filter((object) => !repaired.object(object));
  }

  has(finding: BuildFinding): boolean {
    const { object, field } = finding;
    const spot = finding.at ?? (object && !finding.file ? literalBehind(object, field) : undefined) ?? finding;
    if (isWrittenBy(this.repair, this.tracer.locate(spot))) return false;
    if (!object) return true;
    return this.wasOutOfSight(finding, object) && !this.restsOnRepair(finding, object);
  }

  /** Whether the base could not have shown it. */
  private wasOutOfSight({ rule: id, field, file }: BuildFinding, object: BuiltObject): boolean {
    const rule = this.policy.rules.find((one) => one.id === id);
    const key = keyOfPart(object);
    const isFailure = rule?.needs === 'build' && rule.explainsGap;
    if (isFailure && this.parts.has(key) && !this.hasRepairedFailure(key)) return false;

    const old = this.old.object(object);
    if (!old) return this.isBelowTrouble(object);
    // Rules on other objects keep silent while a part is missing, so it may be old wherever it lies.
    if (file || textAt(old, field) === textAt(object, field)) return true;
    return holdsPlaceholder(textAt(old, field)) || substitutionFailuresOf(old, this.before).length > 0;
  }

  /** A build shows one failure. So one that is gone may only stand behind another, which an edit elsewhere has made. */
  private hasRepairedFailure(part: string): boolean {
    const { kustomizations, releases } = this.before;
    const { state, problem } = kustomizations.find((one) => keyOfPart(one) === part) ?? {};
    // An unknown variable hides no failure of kustomize, which runs first.
    if (state === 'built') return false;
    const faults = releases.find(({ definition }) => keyOfPart(definition) === part)?.faults ?? [];
    const places = (problem ? [problem] : faults).map((fault) => this.tracer.locate(fault.at ?? fault));
    const isAtFailure = ({ file, removed }: MadeEdit): boolean =>
      places.some(({ excerpt = removed, ...place }) => {
        const isOnLine = excerpt.includes(removed.trim()) || removed.includes(excerpt.trim());
        return place.file === file && isOnLine;
      });
    const isAimed = places.length === 0 || this.repair.edits.every((edit) => edit.removed === '' || isAtFailure(edit));
    return this.troubled.has(part) && isAimed;
  }

  private isBelowTrouble(object: BuiltObject): boolean {
    const above = [...releasesAbove(object), ...appliersOf(object)];
    if (above.some((part) => this.troubled.has(keyOfPart('value' in part ? part : part.definition)))) return true;
    // The repair may have been to its name.
    const renamed = this.lost.filter((one) => this.troubled.has(keyOfPart(one))).map(({ file }) => file?.path);
    return renamed.length > 0 && above.some(({ definition }) => renamed.includes(definition?.file?.path ?? ''));
  }

  /** Whether an edit leads to the fault from another line than the one that it points at. */
  private restsOnRepair(finding: BuildFinding, object: BuiltObject): boolean {
    const { edits } = this.repair;
    const { field } = finding;
    const { rendering } = object;
    const text = textAt(object, field);
    const key = `${field.findLast((step) => typeof step === 'string')}:`;

    const spot = finding.at ?? (rendering && spotBehind(object.value, rendering, field)) ?? { object, field };
    const uses = spot.object?.substitution?.uses.filter((use) => overlap(use.field, spot.field)) ?? [];
    const setsVariable = ({ written }: MadeEdit): boolean => uses.some(({ name }) => hasName(written, name));
    const removesField = ({ removed, written }: MadeEdit): boolean =>
      text === '' && removed.includes(key) && !written.includes(key);
    const printsField = ({ file, written }: MadeEdit): boolean =>
      file === rendering?.file?.path && written.includes(key);
    // A finding on what a JSON patch sets points at its value, though its path may have made the fault.
    const namesField = ({ removed, written }: MadeEdit): boolean =>
      field.length > 0 && hasPointer(written, field) && !endsPointer(removed, field.slice(-1));
    const isAboutOthers = this.policy.rules.some(({ id, looksAt }) => id === finding.rule && looksAt);
    if (isAboutOthers && this.lost.some(({ value }) => text.includes(`"${nameOf(value)}"`))) return true;
    return [setsVariable, removesField, printsField, namesField].some((leadsToIt) => edits.some(leadsToIt));
  }
}

export function isWrittenBy({ edits }: Repair, place: Location): boolean {
  const isBefore = (one: TextPosition, other: TextPosition): boolean =>
    (one.line - other.line || one.column - other.column) < 0;
  return edits.some(({ file, start, end }) => file === place.file && !isBefore(place, start) && isBefore(place, end));
}

/** Where its template spells the field out. A value of the release may then be equal only by chance. */
function literalBehind({ value, rendering }: BuiltObject, field: FieldPath): Spot | undefined {
  const file = rendering?.file;
  const own = valueAt(value, ...field);
  if (!file || typeof own === 'object') return undefined;
  const entry = new RegExp(`(?<![\\w./-])${literally(`${field.at(-1)}`)}: ["']?${literally(`${own}`)}(?![\\w.-])`);
  const offset = decodeText(file.read()).search(entry);
  return offset < 0 ? undefined : { file, field: [], offset };
}

function hasPointer(text: string, field: FieldPath): boolean {
  return new RegExp(`path["']?:\\s*["']?${literally(formatPointer(field))}(?![\\w.~/-])`).test(text);
}

function endsPointer(text: string, step: FieldPath): boolean {
  return new RegExp(`${literally(formatPointer(step))}(?![\\w.~/-])`).test(text);
}

/** Empty for a field that is absent. */
function textAt({ value }: BuiltObject, field: FieldPath): string {
  const found = valueAt(value, ...field);
  return found === undefined ? '' : jsonText(found);
}
