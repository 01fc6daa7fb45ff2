import { kindOf } from '../../flux/kinds.js';
import { nameOf } from '../../flux/metadata.js';
import { asRelease, type ValuesEntry } from '../../flux/views/helm-release.js';
import type { BuiltObject, BuiltPatch } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { objectsIn, tryYamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type Json, type JsonObject, stringAt, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { decodeText } from '../../syntax/text.js';
import { HASH_SUFFIX } from '../references/clues.js';

const LIST = '/spec/valuesFrom';

export const valuesFromReplaced: BuildRule = {
  id: 'values-from-replaced',
  summary: "A patch replaces a release's whole valuesFrom list, and drops an entry",
  severity: 'warn',
  needs: 'build',
  *check({ kustomizations }) {
    for (const { objects, patches } of kustomizations) {
      // Which patches select a release is costly to learn.
      if (!patches.some(({ text }) => text.includes('valuesFrom'))) continue;
      for (const release of objects.filter(({ value }) => kindOf(value) === 'HelmRelease')) {
        const lost = droppedFrom(release).find((entry) => isMissed(entry, release));
        if (!lost) continue;
        const cause = `this patch replaces the whole list, so ${lost.kind} ${lost.name} is no longer read`;
        const message = `${cause}; repeat that entry, or add with a JSON patch at ${LIST}/-`;
        yield { object: release, field: ['spec', 'valuesFrom'], message };
      }
    }
  },
};

/** The entries that are gone with a list that a patch has set without saying `replace`. */
function droppedFrom(release: BuiltObject): ValuesEntry[] {
  const kept = entriesOf(release.value);
  if (kept.length === 0 || !release.file) return [];
  let entries = entriesOf(writtenFor(release, objectsIn(decodeText(release.file.read())) ?? []));
  const dropped: ValuesEntry[] = [];
  for (const patch of release.patches.filter(({ text }) => text.includes('valuesFrom'))) {
    const operations = operationsOf(patch).filter((one) => stringAt(one, 'path')?.startsWith(LIST));
    if (operations.some((one) => valueAt(one, 'op') !== 'add')) return [];
    const added = operations.find((one) => valueAt(one, 'path') === LIST);
    const documents = objectsIn(patch.text) ?? [];
    const merged = patch.target ? documents[0] : writtenFor(release, documents);
    const list = entriesOf(added ? { spec: { valuesFrom: valueAt(added, 'value') } } : merged);
    if (list.length === 0) continue;
    dropped.push(...entries.filter((old) => !list.some(({ kind, name }) => kind === old.kind && name === old.name)));
    entries = list;
  }
  // By now a name may have a prefix or a hash.
  return dropped.filter(({ kind, name = '' }) => !kept.some((one) => one.kind === kind && isMadeOf(one.name, name)));
}

/** Another entry may be meant to take its place, but hardly while its source is still built for nothing. */
function isMissed({ kind, name = '', targetPath }: ValuesEntry, { value, applier }: BuiltObject): boolean {
  if (!entriesOf(value).some((one) => one.kind === kind && one.targetPath === targetPath)) return true;
  const source = applier.objects.find((one) => one.value.kind === kind && isMadeOf(nameOf(one.value), name));
  if (!source) return false;
  const quoted = JSON.stringify(nameOf(source.value));
  return !applier.objects.some((one) => JSON.stringify(one.value.spec)?.includes(quoted));
}

function isMadeOf(built: string | undefined, written: string): boolean {
  return `-${built?.replace(HASH_SUFFIX, '')}`.endsWith(`-${written}`);
}

/** The document that is about the release, whose name may have a prefix by now. */
function writtenFor({ value }: BuiltObject, documents: readonly JsonObject[]): JsonObject | undefined {
  const releases = documents.filter((one) => one.kind === 'HelmRelease');
  const sameName = releases.filter((one) => nameOf(one) === nameOf(value));
  const [only, second] = sameName.length > 0 ? sameName : releases.filter((one) => nameOf(value).includes(nameOf(one)));
  return second ? undefined : only;
}

function entriesOf(release: JsonObject | undefined): readonly ValuesEntry[] {
  return asRelease(release).spec.valuesFrom;
}

const operationsOf = oncePer(({ text }: BuiltPatch): Json[] => {
  const parsed = tryYamlToJson(text);
  return Array.isArray(parsed) ? parsed : [];
});
