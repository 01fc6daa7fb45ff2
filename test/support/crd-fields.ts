import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { SPEC_FIELDS } from '../../src/rules/files/known-fields.js';
import { fluxCrds } from './control-plane.js';

/** Those that the controllers were built with, where `FLUX_CONTROLLERS` has them in `crds`. */
export function controllersCrds() {
  const folder = process.env.FLUX_CONTROLLERS && join(process.env.FLUX_CONTROLLERS, 'crds');
  if (!folder || !existsSync(folder)) return [];
  const documents = readdirSync(folder).flatMap((name) => parseAllDocuments(readFileSync(join(folder, name), 'utf8')));
  return documents.map((document) => document.toJS()).filter((crd) => crd?.kind === 'CustomResourceDefinition');
}

const crds = [...controllersCrds(), ...(await fluxCrds('source-watcher'))];

function specSchemasOf(kind) {
  const versions = crds.filter(({ spec }) => spec.names.kind === kind).flatMap(({ spec }) => spec.versions);
  return versions.filter(({ storage }) => storage).map(({ schema }) => schema.openAPIV3Schema.properties.spec);
}

const propertiesOf = (schema) => (schema?.items ?? schema)?.properties;

function leavesOf(node, childrenOf) {
  return Object.entries(childrenOf(node) ?? {}).flatMap(([key, child]) => {
    const below = leavesOf(child, childrenOf);
    return below.length > 0 ? below.map((leaf) => `${key}.${leaf}`) : key;
  });
}

/** As `ref.branch`: every field of `spec` in the CRDs at hand, and in the list of Flux 2.9's. */
export function specFieldsOf(kind) {
  const ofCrds = specSchemasOf(kind).flatMap((schema) => leavesOf(schema, propertiesOf));
  return [...new Set([...ofCrds, ...leavesOf(SPEC_FIELDS[kind], (fields) => fields)])];
}

/** A value that is not the default, with every field below it that `isWanted`. */
function sampleOf(schema, path, isWanted) {
  if (schema.items) return [sampleOf(schema.items, path, isWanted)];
  if (schema.properties) {
    const keys = Object.keys(schema.properties).filter((key) => isWanted(`${path}.${key}`));
    return Object.fromEntries(keys.map((key) => [key, sampleOf(schema.properties[key], `${path}.${key}`, isWanted)]));
  }
  if (schema.enum) return schema.enum.findLast((value) => value !== schema.default) ?? schema.default;
  if (schema.pattern?.includes('ms|s|m')) return '7m';
  return { boolean: !schema.default, integer: 3, object: { sample: 'sample' }, string: 'sample' }[schema.type];
}

/** A `spec` that has only this field, in lists where the schema has them. */
export function specWith(kind, field, value, isWanted) {
  const keys = field.split('.');
  const schemaAt = (spec, depth) => keys.slice(0, depth).reduce((schema, key) => propertiesOf(schema)?.[key], spec);
  const schemas = specSchemasOf(kind);
  const spec = schemas.find((schema) => schemaAt(schema, keys.length));
  if (!spec && value === undefined) throw new Error(`No CRD at hand has ${field}, so its row must give a value.`);
  return keys.reduceRight(
    (inner, key, depth) => (schemaAt(spec ?? schemas[0], depth)?.items ? [{ [key]: inner }] : { [key]: inner }),
    value ?? sampleOf(schemaAt(spec, keys.length), field, isWanted),
  );
}
