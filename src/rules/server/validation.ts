import type { KnownKind, Schema } from '../../model/api.js';
import type { Build, BuildFault } from '../../model/build.js';
import type { JsonObject } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import { doubtAbout, isAllowedByOperator, type Refusal } from './certainty.js';
import { withDefaults } from './defaults.js';
import { violationsOf } from './schema-walk.js';
import { servedIn, type Submitted } from './submitted.js';
import type { Violation } from './violation.js';

/** An object, held against its schema. */
export interface Validated extends Submitted {
  readonly known: KnownKind;
  readonly schema: Schema;
  /** Without its status, which Flux leaves out, and with its defaults. */
  readonly defaulted: JsonObject;
  readonly violations: readonly Violation[];
}

// kustomize-controller reads the other built-in kinds into their Go types before it applies them, which loses unknown fields.
const SENT_AS_WRITTEN = ['Role', 'ClusterRole', 'CustomResourceDefinition', 'APIService'];

const ANYTHING: Schema = { 'x-kubernetes-preserve-unknown-fields': true };
const TEXT: Schema = { type: 'string', nullable: true };
const UNJUDGED_METADATA =
  'labels annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp generateName generation ' +
  'managedFields ownerReferences resourceVersion selfLink uid';
// Every kind has the same. Its labels and annotations are judged with or without a schema.
const METADATA: Schema = {
  type: 'object',
  properties: {
    ...Object.fromEntries(UNJUDGED_METADATA.split(' ').map((name) => [name, ANYTHING])),
    name: TEXT,
    namespace: TEXT,
    finalizers: { type: 'array', items: TEXT, nullable: true },
  },
};

export const validatedIn = oncePer((build: Build): readonly Validated[] =>
  servedIn(build).flatMap((submitted) => {
    const { object, known, type } = submitted;
    const ownSchema = known?.versions.get(type.version);
    // SOPS hides the values, and their types with them.
    if (!known || !ownSchema || object.encrypted) return [];

    const schema = asRoot(ownSchema);
    const isBuiltIn = known.origin === 'kubernetes';
    const defaulted = withDefaults(object.value, schema, { isBuiltIn }) as JsonObject;
    delete defaulted.status;
    const dropsUnknown = isBuiltIn && !object.rendering && !SENT_AS_WRITTEN.includes(known.kind);
    const found = [...violationsOf(defaulted, schema, [], { isBuiltIn, dropsUnknown })];
    const violations = found.filter((violation) => !isAllowedByOperator(violation, known));
    return { ...submitted, known, schema, defaulted, violations };
  }),
);

const asRoot = oncePer((schema: Schema): Schema => ({
  ...schema,
  properties: { ...schema.properties, apiVersion: TEXT, kind: TEXT, metadata: METADATA, status: ANYTHING },
  required: schema.required?.filter((name) => name !== 'status'),
}));

/** A denial, or a warning that says why it is none. */
export function faultOf(refusal: Refusal, message: string, validated: Validated, build: Build): BuildFault {
  const doubt = doubtAbout(refusal, validated.violations, validated, build);
  return { object: validated.object, field: refusal.field, message, doubt };
}
