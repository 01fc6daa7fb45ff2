import * as z from 'zod';
import { buildSchema } from './build-schema.js';
import { adviceOnKind, BARE_KINDS, KIND_WITH_GROUP } from './kind-names.js';

// Helm and other YAML 1.1 readers turn a bare `off` into false on its way into a ConfigMap.
const level = z.literal(['deny', 'warn', 'off', false], { error: 'write deny, warn or off' });
const levels = z.record(z.string(), level).describe('The level of each rule, by id.');
const onKind = { error: ({ input }: { input?: unknown }) => adviceOnKind(input) };
const kind = z.union([z.enum(BARE_KINDS), z.string().regex(KIND_WITH_GROUP, onKind)], onKind).meta({ id: 'kind' });
const kinds = z.array(kind).min(1);
const text = z.string().min(1);
const patterns = (what: string): z.ZodArray<z.ZodString> =>
  z.array(text).min(1).describe(`${what}; * stands for any characters.`);

const override = z.strictObject({
  namespaces: patterns('Namespaces'),
  rules: levels,
});

const exemption = z.strictObject({
  namespaces: patterns("The object's namespaces").optional(),
  kinds: kinds.optional(),
  names: patterns("The object's names").optional(),
  users: patterns("The writer's user names").optional(),
  groups: patterns("The writer's groups").optional(),
  rules: z.array(text).min(1).optional().describe('The rules that are lifted; all when absent.'),
  reason: z.string().optional().describe('For those who read the file.'),
});

const customRule = z.strictObject({
  id: z.string().regex(/^[a-z][a-z0-9]*(-[a-z0-9]+)*$/, 'write lower-case words joined by hyphens'),
  kinds,
  expression: text.optional().describe('CEL over object, oldObject and request. The rule passes when it is true.'),
  messageExpression: text.optional().describe('CEL that gives the message. It may not read values.'),
  path: z
    .union([text, z.array(text).min(1)], { error: 'write a JSONPath, or a list of them' })
    .optional()
    .describe('A JSONPath from the root of the object, or a list of them.'),
  required: z.literal(true, { error: 'write true, or leave it out' }).optional().describe('The field must be set.'),
  forbidden: z
    .literal(true, { error: 'write true, or leave it out' })
    .optional()
    .describe('The field must not be set.'),
  oneOf: z
    .array(z.union([z.string(), z.number(), z.boolean()], { error: 'write a string, a number or a boolean' }))
    .min(1)
    .optional()
    .describe('The value must be one of these.'),
  pattern: text.optional().describe('An RE2 expression that must match in the value; anchor it with ^ and $.'),
  notPattern: text.optional().describe('An RE2 expression that must not match in the value.'),
  message: z
    .string()
    .regex(/\S/, 'write what is wrong and what to do')
    .optional()
    .describe('What is wrong and what to write.'),
  severity: level.optional().describe('deny when absent.'),
});

// A section whose entries are all commented out is null, hence `nullish`.
export const policySchema = z
  .strictObject({
    $schema: z.string().optional(),
    build: buildSchema
      .nullish()
      .describe('In .fluxgate.yaml: the flags of check, build and diff. The webhook passes it over.'),
    audit: z.boolean().optional().describe('Turn every denial into a warning.'),
    rules: levels.nullish(),
    overrides: z.array(override).nullish().describe('Levels by namespace. The last entry that sets a rule wins.'),
    exemptions: z.array(exemption).nullish().describe('An entry applies when all of its conditions hold.'),
    customRules: z.array(customRule).nullish(),
    stamps: z
      .strictObject({ postRenderers: z.boolean(), includes: z.boolean(), pinValues: z.boolean(), images: z.boolean() })
      .partial()
      .nullish()
      .describe('Each stamp is on unless it is set to false.'),
    pinValues: z
      .strictObject({ secrets: z.boolean().optional().describe('Let pin-values read and copy Secrets.') })
      .nullish(),
    images: z
      .strictObject({
        policyNamespaces: z
          .array(text)
          .optional()
          .describe('Where an ImagePolicy may be, besides the namespace of the object that names it.'),
      })
      .nullish(),
  })
  .meta({ title: 'fluxgate policy' });

export type PolicyFile = z.infer<typeof policySchema>;
export type WrittenLevel = z.infer<typeof level>;
export type Exemption = z.infer<typeof exemption>;
export type CustomRule = z.infer<typeof customRule>;
