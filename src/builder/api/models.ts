import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Schema } from '../../model/api.js';
import { memoize, once } from '../../syntax/memoize.js';
import { constraintsOf, isQuantity, requiredOf } from './model-constraints.js';

// @kubernetes/client-node's models, as schemas. Each is a file that imports nothing, so the client itself never loads.

/** The Kubernetes release that the models were generated from. */
export const MODELS_VERSION = '1.34';

interface Attribute {
  readonly baseName: string;
  readonly type: string;
  readonly format: string;
}

type ModelFile = Record<string, { attributeTypeMap: readonly Attribute[] } | undefined>;

// A Deployment leads to a hundred models, and uses a few. Rules cannot await an import, so each is required when read.
const require = createRequire(import.meta.url);
const folder = once(() => dirname(require.resolve('@kubernetes/client-node/dist/gen/models/all.js')));
const fileNames = once(() => new Set(readdirSync(folder())));

/** Undefined when there is no such model. */
export const schemaOfModel = memoize((name): Schema | undefined => {
  if (!fileNames().has(`${name}.js`)) return undefined;
  const properties = once(() => propertiesOf(name));
  return {
    type: 'object',
    required: requiredOf(name),
    get properties() {
      return properties();
    },
  };
});

function propertiesOf(name: string): Record<string, Schema> {
  const file = require(join(folder(), `${name}.js`)) as ModelFile;
  const properties: Record<string, Schema> = {};
  for (const { baseName, type, format } of file[name]?.attributeTypeMap ?? []) {
    const field = schemaOfType(type, isQuantity(name, baseName) ? 'quantity' : format);
    const constraints = constraintsOf(name, baseName);
    properties[baseName] = constraints ? { ...field, ...constraints } : field;
  }
  return properties;
}

function schemaOfType(type: string, format: string): Schema {
  const item = /^Array<(.+)>$/.exec(type)?.[1];
  if (item) return { type: 'array', items: schemaOfType(item, format) };
  const entry = /^\{ \[key: string\]: (.+); \}$/.exec(type)?.[1];
  if (entry) return { type: 'object', additionalProperties: schemaOfType(entry, format) };

  if (format === 'quantity') return { format };
  if (type === 'string' || type === 'boolean') return { type, format };
  if (type === 'number') return { type: format.startsWith('int') ? 'integer' : 'number', format };
  if (type === 'Date') return { type: 'string' };
  if (type === 'IntOrString') return { 'x-kubernetes-int-or-string': true };
  return schemaOfModel(type) ?? { 'x-kubernetes-preserve-unknown-fields': true };
}
