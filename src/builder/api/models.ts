import type { Schema } from '../../model/api.js';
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

const loaded = new Map<string, Schema | undefined>();
let lastLoad: Promise<unknown> = Promise.resolve();

/** Undefined when there is no such model. */
export function schemaOfModel(name: string): Promise<Schema | undefined> {
  // One at a time, so that no caller is given a schema that is still being filled.
  const schema = lastLoad.then(() => load(name));
  lastLoad = schema.catch(() => undefined);
  return schema;
}

async function load(name: string): Promise<Schema | undefined> {
  if (loaded.has(name)) return loaded.get(name);
  const attributes = await attributesOf(name);
  const properties: Record<string, Schema> = {};
  const schema = attributes && { type: 'object', properties, required: requiredOf(name) };
  // Before its fields, since a model may hold itself.
  loaded.set(name, schema);
  for (const { baseName, type, format } of attributes ?? []) {
    const field = await schemaOfType(type, isQuantity(name, baseName) ? 'quantity' : format);
    const constraints = constraintsOf(name, baseName);
    properties[baseName] = constraints ? { ...field, ...constraints } : field;
  }
  return schema;
}

async function attributesOf(name: string): Promise<readonly Attribute[] | undefined> {
  try {
    const file = (await import(`@kubernetes/client-node/dist/gen/models/${name}.js`)) as ModelFile;
    return file[name]?.attributeTypeMap;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}

async function schemaOfType(type: string, format: string): Promise<Schema> {
  const item = /^Array<(.+)>$/.exec(type)?.[1];
  if (item) return { type: 'array', items: await schemaOfType(item, format) };
  const entry = /^\{ \[key: string\]: (.+); \}$/.exec(type)?.[1];
  if (entry) return { type: 'object', additionalProperties: await schemaOfType(entry, format) };

  if (format === 'quantity') return { format };
  if (type === 'string' || type === 'boolean') return { type, format };
  if (type === 'number') return { type: format.startsWith('int') ? 'integer' : 'number', format };
  if (type === 'Date') return { type: 'string' };
  if (type === 'IntOrString') return { 'x-kubernetes-int-or-string': true };
  const model = type === 'any' ? undefined : await load(type);
  return model ?? { 'x-kubernetes-preserve-unknown-fields': true };
}
