import { conditionOf, generationOf } from '../../flux/status.js';
import { isSet, listOf, shape, text, type ViewOf } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { ObjectRule } from '../../model/rule.js';
import type { Json } from '../../syntax/json.js';
import { targetMatcher } from '../../syntax/patch/target-pattern.js';
import { entriesOf, type Entry, patchField } from './entries.js';
import { deletesObjects, type Identity, identityOf } from './merge-identity.js';
import { PATTERN_KEYS, type Target, targetKey } from './target.js';

// Each character of a name may be tried against each instruction of a pattern. Past this, nothing is said.
const MAX_MATCH_STEPS = 2_000_000;
const STEPS_PER_COMPILED_INSTRUCTION = 100;
const MAX_INVENTORY = 20_000;
const RENAMING = /^(?:|\/kind|\/apiVersion|\/metadata(?:\/name|\/namespace)?)$/;

// Not in the kind's own view, or the leader would keep it for every release.
const inventoryEntry = shape({ id: text, v: text });
const withInventory = shape({ status: shape({ inventory: shape({ entries: listOf(inventoryEntry) }) }) }).view;

export const patchTargetNotInInventory: ObjectRule = {
  id: 'patch-target-not-in-inventory',
  summary: "A patch should select one of the release's objects",
  severity: 'warn',
  kinds: ['HelmRelease'],
  *check(subject) {
    const { object } = subject;
    const oldObject = subject.old?.object;
    // Without an old object, this is a stored release or one that was saved from a cluster, with a status of its own.
    if (!oldObject && isInventoryBehind(object)) return;
    const { inventory: written } = withInventory(oldObject ?? object).status;
    if (!isSet(written) || entriesOf(subject).length === 0) return;

    const before = subject.old ? entriesOf(subject.old) : [];
    const unchanged = new Set(before.map(keyOf));
    const changed = entriesOf(subject).filter((entry) => !unchanged.has(keyOf(entry)));
    // The inventory shows the objects after patching, so not under the names that a renaming patch met.
    if (changed.length === 0 || before.some(renames) || changed.some(renames)) return;

    const listed = written.entries;
    if (listed.length === 0 || listed.length > MAX_INVENTORY) return;

    const deleted = new Set(
      (oldObject ? before : changed)
        .filter(({ reading }) => deletesObjects(reading.patch))
        .flatMap(selectionsOf)
        .map(targetKey),
    );
    const inventory = new Inventory(listed);
    for (const entry of changed) {
      if (selectionsOf(entry).every((target) => deleted.has(targetKey(target)) || inventory.mayHold(target))) continue;
      yield {
        field: entry.target ? [...entry.field, 'target'] : patchField(entry),
        message:
          'this selects none of the objects in status.inventory; check kind and name, unless it is for a hook or a new object',
      };
    }
  },
};

/** Until Flux has deployed the spec, a patch may be for an object that the same change adds. */
function isInventoryBehind(release: Json): boolean {
  const observed = asRelease(release).status.observedGeneration ?? generationOf(release);
  const ready = conditionOf(release, 'Ready')?.status ?? 'True';
  return observed < generationOf(release) || ready !== 'True';
}

const keyOf = ({ target, text }: Entry): string => targetKey(target) + text;

const renames = ({ reading }: Entry): boolean => reading.pointers.some(({ text }) => RENAMING.test(text));

function selectionsOf({ target, reading }: Entry): Target[] {
  if (target) return [target];
  return reading.patch.objects.map(identityOf).map(({ kind, name }) => ({ kind, name }));
}

class Inventory {
  private readonly objects: Identity[];
  private steps = 0;

  constructor(listed: readonly ViewOf<typeof inventoryEntry>[]) {
    this.objects = listed.map(({ id = '', v: version = '' }) => {
      // namespace_name_group_kind, with "__" for a colon in the name.
      const [namespace = '', ...parts] = id.split('_', 300);
      const [group = '', kind = ''] = parts.slice(-2);
      const name = parts.slice(0, -2).join('_').replaceAll('__', ':');
      return { namespace, name, group, kind, version };
    });
  }

  mayHold(target: Target): boolean {
    let candidates = this.objects;
    for (const key of PATTERN_KEYS) {
      const pattern = target[key];
      if (pattern === undefined) continue;
      const matcher = this.steps > MAX_MATCH_STEPS ? undefined : targetMatcher(pattern);
      if (!matcher) return true;
      this.steps += matcher.steps * STEPS_PER_COMPILED_INSTRUCTION;
      for (const object of candidates) this.steps += 1 + object[key].length * matcher.steps;
      if (this.steps > MAX_MATCH_STEPS) return true;
      // Flux fills in the namespace that a manifest lacked, which kustomize saw as "default".
      if (key === 'namespace' && matcher.matches('default')) continue;
      candidates = candidates.filter(
        (object) => matcher.matches(object[key]) || (key === 'namespace' && object[key] === ''),
      );
    }
    return candidates.length > 0;
  }
}
