import { type Kind, kindNamed, KINDS } from '../../flux/kinds.js';
import { FLUX_KINDS } from '../../flux/versions/flux-kinds.js';
import { STABLE_TYPES } from '../../flux/versions/kubernetes-kinds.js';
import { type ObjectType, typeOf } from '../../model/applied.js';
import { nearest } from '../../syntax/nearest.js';

// How a policy names a kind: bare if it is Flux's or Kubernetes', and else as `Kind.group`.

type GroupKind = Pick<ObjectType, 'group' | 'kind'>;

const KNOWN: readonly GroupKind[] = [...STABLE_TYPES.map(typeOf), ...FLUX_KINDS];

export const BARE_KINDS = [...new Set<string>([...KINDS, ...KNOWN.map(({ kind }) => kind)])];

// A custom group has a dot, and a version is no part of it. A name that could match nothing must not load.
const DOTLESS_GROUPS = 'apps|autoscaling|batch|policy';
const LABEL = '[a-z0-9](?:[a-z0-9-]*[a-z0-9])?';
export const KIND_WITH_GROUP = new RegExp(
  `^[A-Z][A-Za-z0-9]*\\.(?:${DOTLESS_GROUPS}|(?!v\\d+(?:(?:alpha|beta)\\d+)?\\.)${LABEL}(?:\\.${LABEL})+)$`,
);

export function adviceOnKind(written: unknown): string {
  const meant = typeof written === 'string' ? nearest(written.replace(/[./].*/, ''), BARE_KINDS) : undefined;
  const other = "one of Flux's or Kubernetes' kinds, or Kind.group such as Certificate.cert-manager.io";
  return meant ? `write "${meant}", or Kind.group for a custom kind` : `write ${other}`;
}

/** Why a `Kind.group` that fits the schema names nothing, where that is known. */
export function problemWithKind(written: string): string | undefined {
  const { kind, group } = split(written);
  const siblings = KNOWN.filter((known) => known.group === group).map((known) => known.kind);
  if (siblings.length === 0 || siblings.includes(kind)) return undefined;
  // A group also has kinds that are too new to be known here, so only a look-alike is taken for a mistake.
  const meant = BARE_KINDS.includes(kind) ? kind : nearest(kind, siblings);
  return meant && `${group} has no ${kind}; write "${meant}"`;
}

/** The kind of that name, if admission reviews it. */
export function reviewedKindNamed(written: string): Kind | undefined {
  const { kind, group } = split(written);
  return KINDS.find((known) => known === written) ?? kindNamed(group, kind);
}

/** Whether an object of this type is meant. */
export function namesType(written: string, { kind, group }: GroupKind): boolean {
  const reviewed = reviewedKindNamed(written);
  if (reviewed) return reviewed === kindNamed(group, kind);
  if (written.includes('.')) return written === `${kind}.${group}`;
  return written === kind && KNOWN.some((known) => known.kind === kind && known.group === group);
}

function split(written: string): Partial<GroupKind> & Pick<GroupKind, 'kind'> {
  const [kind = '', ...labels] = written.split('.');
  return { kind, group: labels.length > 0 ? labels.join('.') : undefined };
}
