import { judgeObject } from '../../engine/run-rules.js';
import { type Kind, KINDS, REVIEWED } from '../../flux/kinds.js';
import { isDeleting, nameOf, namespaceOf } from '../../flux/metadata.js';
import { listOf, shape } from '../../flux/view.js';
import { reference } from '../../flux/views/common.js';
import type { Severity } from '../../model/finding.js';
import { indexRelated, type Related } from '../../model/related.js';
import type { Need } from '../../model/rule.js';
import { formatField, type JsonObject } from '../../syntax/json.js';
import { type ClusterReader, Forbidden } from '../read/cluster-reader.js';
import { inputsOf, type ObjectName, STAMPED_KINDS } from './chain.js';
import type { Rehearsals } from './rehearsal.js';

export interface StoredFinding extends ObjectName {
  readonly rule: string;
  readonly severity: Severity;
  readonly field: string;
  /** Within a patch string. */
  readonly line?: number;
  readonly message: string;
}

const asDependent = shape({ spec: shape({ dependsOn: listOf(reference) }) }).view;

/** The objects that the rules see beside each stored one. */
export interface Neighbours {
  /** The lists that the user may not have. */
  readonly refusals: readonly string[];
  of(object: JsonObject): Related;
}

export async function listNeighbours(reader: ClusterReader): Promise<Neighbours> {
  const lists = await Promise.all(KINDS.map((kind) => reader.list(kind)));
  const refused = lists.filter((list) => list instanceof Forbidden);
  const whole = indexRelated(lists.flatMap((list) => (list instanceof Forbidden ? [] : list)));
  // A rule must not call an object missing that was only out of sight.
  const partial = { ...whole, complete: false };
  const lacksStampedKind = refused.some(({ kind }) => STAMPED_KINDS.some((stamped) => stamped === kind));

  const looksOutside = (object: JsonObject): boolean => {
    const references = [...inputsOf(object), ...asDependent(object).spec.dependsOn];
    return references.some(({ namespace }) => namespace && reader.namespace && namespace !== reader.namespace);
  };
  return {
    refusals: refused.map(({ message }) => message),
    of: (object) => (lacksStampedKind || looksOutside(object) ? partial : whole),
  };
}

/** What the leader reports in `PolicyFinding` Events. */
export async function findingsOn(
  kind: Kind,
  object: JsonObject,
  neighbours: Neighbours,
  rehearsals: Rehearsals,
): Promise<StoredFinding[]> {
  if (isDeleting(object)) return [];
  const place = { namespace: namespaceOf(object), name: nameOf(object) };
  const needs: Need[] = rehearsals.isFaultless(object) ? ['related'] : ['object', 'related'];
  const options = { needs, related: neighbours.of(object), isStored: true };
  const ofRules = judgeObject({ kind, ...place, object }, rehearsals.policyFor(object), options);
  const ofStamps = await rehearsals.of(kind, object);
  return [...ofRules.findings, ...ofStamps.findings].map(({ rule, severity, field, line, message }) => {
    return { kind: REVIEWED[kind].kind, ...place, rule, severity, field: formatField(field), line, message };
  });
}
