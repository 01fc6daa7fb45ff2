import { kindOf } from '../../flux/kinds.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { type FieldPath, type JsonObject, objectAt, stringAt, valueAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { stringsHolding } from '../../syntax/strings.js';
import type { Row } from './namers.js';

// What a release's values name, by the keys that charts have in common. It counts where the chart is not at hand.

export const VALUES = ['spec', 'values'];

interface ValueRow extends Omit<Row, 'at'> {
  /** For the end of the path, with dots between its steps. */
  readonly key: RegExp;
  readonly effect?: string;
}

const NO_ROUTE = 'requests fail';

const ROWS: readonly ValueRow[] = [
  { key: /\.(?:existingClaim(?:Name)?|persistentVolumeClaim\.claimName)$/, kind: 'PersistentVolumeClaim' },
  { key: /\.secretKeyRef\.name$/, kind: 'Secret', parts: 'key' },
  { key: /\.configMapKeyRef\.name$/, kind: 'ConfigMap', parts: 'key' },
  { key: /\.(?:existing\w*Secret(?:\.?[nN]ame)?|envFromSecret|secretRef)$/, kind: 'Secret' },
  { key: /\.existing\w*Config[mM]ap(?:\.?[nN]ame)?$/, kind: 'ConfigMap' },
  { key: /\.\d+\.(?:secretRef\.name|secret\.secretName)$/, kind: 'Secret' },
  { key: /\.\d+\.configMap(?:Ref)?\.name$/, kind: 'ConfigMap' },
  { key: /\.\w+Secret(?:Name)?$/, kind: 'Secret', isWeak: true, effect: 'the release lacks it' },
  { key: /\.storageClass(?:Name)?$/, kind: 'StorageClass', isWeak: true, effect: 'the claim stays pending' },
  { key: /\.ingress\.(?:[^.]+\.)?(?:ingressC|c)lassName$/, kind: 'IngressClass', effect: NO_ROUTE },
  { key: /\.parentRefs\.\d+\.name$/, kind: 'Gateway', parts: 'sectionName', crosses: true, effect: NO_ROUTE },
];

// app-template says beside the name what a volume is.
const VOLUME = /^spec\.values\.persistence\.[^.]+\.name$/;
const VOLUME_KINDS = new Map([
  ['secret', 'Secret'],
  ['configMap', 'ConfigMap'],
]);
const RELEASE_NAME = /\{\{-? *\.Release\.Name *-?\}\}/g;
// Charts also take a flag, a dash or a template in such a field.
const OBJECT_NAME = /^(?!true$|false$)[a-z\d][a-z\d.-]*$/;

export interface NamedInValues {
  readonly name: string;
  readonly field: FieldPath;
  readonly row: Omit<ValueRow, 'key'>;
}

export const namedInValues = oncePer((release: JsonObject): NamedInValues[] => {
  if (kindOf(release) !== 'HelmRelease') return [];
  return [...stringsHolding('', valueAt(release, ...VALUES), VALUES)].flatMap(({ field, text, isKey }) => {
    const row = isKey ? undefined : rowAt(field, release);
    if (!row || !isInUse(field, release)) return [];
    const name = text.replace(RELEASE_NAME, () => releaseTargetOf(release).name);
    return OBJECT_NAME.test(name) ? { name, field, row } : [];
  });
});

function rowAt(field: FieldPath, release: JsonObject): NamedInValues['row'] | undefined {
  const path = field.join('.');
  if (!VOLUME.test(path)) return ROWS.find(({ key }) => key.test(path));
  const kind = VOLUME_KINDS.get(stringAt(release, ...field.slice(0, -1), 'type') ?? '');
  return kind ? { kind } : undefined;
}

/** No map above it is switched off, or is a manifest with a namespace of its own. */
function isInUse(field: FieldPath, release: JsonObject): boolean {
  const maps = field
    .slice(VALUES.length)
    .map((_, depth) => objectAt(release, ...field.slice(0, VALUES.length + depth)));
  return !maps.some((map) => map?.enabled === false || map?.replicas === 0 || map?.metadata !== undefined);
}
