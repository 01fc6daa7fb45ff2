import { annotationField } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import { type BuildFault, type BuiltObject, holdsPlaceholder, type RepositoryFile } from '../../model/build.js';
import { type BuiltRelease, placeOfValue } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import { nodesOf } from '../../syntax/json-tree.js';
import { oncePer } from '../../syntax/memoize.js';
import { nearest } from '../../syntax/nearest.js';
import { decodeText } from '../../syntax/text.js';

const HOOK = 'helm.sh/hook';
const DELETE_POLICY = `${HOOK}-delete-policy`;
const KEYS = [HOOK, DELETE_POLICY, `${HOOK}-weight`, `${HOOK}-output-log-policy`];
const EVENTS = [
  ...['install', 'upgrade', 'rollback', 'delete'].flatMap((action) => [`pre-${action}`, `post-${action}`]),
  'test',
  'test-success',
];
// Charts that still serve Helm 2 have these, and count on later versions to drop the object.
const OLD_EVENTS = ['crd-install', 'test-failure'];
const POLICIES = ['before-hook-creation', 'hook-succeeded', 'hook-failed'];
// Only events that are written out, up to the end of their line or of their map.
const WRITTEN_HOOK = /helm\.sh\/hook["']?:[ \t]+(?:"([\w, -]+)"|'([\w, -]+)'|(\w[\w, -]*)(?=\}|#|\r?$))/gm;

export const hookUnknown: BuildRule = {
  id: 'hook-unknown',
  summary: 'A misspelt Helm hook, hook annotation or delete policy',
  severity: 'warn',
  needs: 'build',
  *check({ releases }) {
    for (const release of releases.filter(({ state }) => state === 'rendered')) {
      // Helm prints no object with an unknown event, so events are read where they are written.
      yield* inValues(release);
      yield* inTemplates(release);
      for (const object of release.objects) yield* inAnnotations(object);
    }
  },
};

function* inValues(release: BuiltRelease): Iterable<BuildFault> {
  for (const { path, value } of nodesOf(release.values.composed)) {
    const message = path.at(-1) === HOOK && typeof value === 'string' && faultInEvents(value);
    if (message) yield { ...placeOfValue(release, path), message };
  }
}

function* inTemplates({ chart, definition }: BuiltRelease): Iterable<BuildFault> {
  for (const [path, file] of chart?.files ?? []) {
    if (file.fetchedFrom || !/(?:^|\/)templates\//.test(path)) continue;
    for (const { offset, message } of faultsInTemplate(file)) {
      const origin = `${file.path} ${offset}`;
      yield { object: definition, field: ['spec', 'chart'], at: { file, field: [], offset }, message, origin };
    }
  }
}

const faultsInTemplate = oncePer((file: RepositoryFile): { offset: number; message: string }[] => {
  if (!file.read().includes(HOOK)) return [];
  const text = decodeText(file.read());
  return [...text.matchAll(WRITTEN_HOOK)].flatMap(({ index, 1: double, 2: single, 3: plain = '' }) => {
    const before = text.slice(text.lastIndexOf('\n', index) + 1, index);
    // In a map on one line, a comma ends a value without quotes.
    const unquoted = before.includes('{') ? plain.replace(/,.*/, '') : plain;
    const message = before.includes('#') ? undefined : faultInEvents(double ?? single ?? unquoted);
    return message ? { offset: index, message } : [];
  });
});

function faultInEvents(events: string): string | undefined {
  // An empty text is the way to drop an object on purpose.
  const unknown = events === '' ? undefined : unknownIn(events, [...EVENTS, ...OLD_EVENTS]);
  if (unknown === undefined) return undefined;
  return `Helm has no such hook event and drops the object; ${adviceOn(unknown, EVENTS)}`;
}

function* inAnnotations(object: BuiltObject): Iterable<BuildFault> {
  const annotations = asObject(object.value).metadata.annotations ?? {};
  for (const [key, value] of Object.entries(annotations).filter(([one]) => /hook/i.test(one))) {
    const field = annotationField(key);
    const meant = nearest(key, KEYS);
    if (meant && !(meant in annotations)) {
      yield { object, field, message: `Helm has no such annotation and ignores it; write ${meant}` };
    }
    const unknown = key === DELETE_POLICY && typeof value === 'string' && unknownIn(value, POLICIES);
    // A word such as `never` is the way to switch the default policy off.
    if (unknown && nearest(unknown, POLICIES)) {
      yield { object, field, message: `Helm has no such delete policy and ignores it; ${adviceOn(unknown, POLICIES)}` };
    }
  }
}

function unknownIn(list: string, known: readonly string[]): string | undefined {
  if (holdsPlaceholder(list) || list.includes('{{')) return undefined;
  const words = list.split(',').map((word) => word.trim().toLowerCase());
  return words.find((word) => !known.includes(word));
}

function adviceOn(word: string, known: readonly string[]): string {
  return `write ${nearest(word, known) ?? `any of ${known.join(', ')}, with commas between them`}`;
}
