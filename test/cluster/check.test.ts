import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { REVIEWED } from '../../src/flux/kinds.js';
import { SPEC_FIELDS } from '../../src/rules/files/known-fields.js';
import { folderWith, releaseText } from '../support/check.js';
import { program } from '../support/programs.js';
import { NOBODY_PARSES, ONLY_GO_PARSES, ONLY_GO_READS } from '../support/yaml-dialect.js';

const run = (name, ...args) => spawnSync(program(name), args, { encoding: 'utf8', maxBuffer: 1e8 });
const build = (files) =>
  run('kustomize', 'build', folderWith({ 'kustomization.yaml': 'resources: [a.yaml]', ...files }));

describe('kustomize', () => {
  test.each(ONLY_GO_PARSES)('reads %j', (spec, values) => {
    expect(parse(build({ 'a.yaml': releaseText(spec) }).stdout).spec.values).toEqual(values);
  });

  test.each([...ONLY_GO_READS, '  values:\n    "<<": 1\n'])('builds unusual file %#', (spec) => {
    expect(build({ 'a.yaml': releaseText(spec) }).status).toBe(0);
  });

  test('refuses a file in a Windows code page', () => {
    expect(build({ 'a.yaml': Buffer.from(releaseText('  # café\n'), 'latin1') }).stderr).toContain('UTF-8');
  });

  test('stops at a broken kustomization, but reads only its first document', () => {
    expect(run('kustomize', 'build', 'test/cases/findings/broken-kustomization').stderr).toContain('yaml: line');
    const kustomization = 'resources: [a.yaml]\n---\nunread: [\n';
    expect(build({ 'kustomization.yaml': kustomization, 'a.yaml': releaseText() }).status).toBe(0);
  });

  test.each([...NOBODY_PARSES, ['  interval: 1m\n']])('refuses broken file %#', (spec) => {
    expect(build({ 'a.yaml': releaseText(spec) }).status).toBe(1);
  });
});

test.each(['marker-in-kustomization-patch', 'marker-in-json-patch'])('the form that %s advises sets the tag', (id) => {
  const [, advised] = /## Right\n\n```yaml.*?\n(.*)```/s.exec(readFileSync(`docs/rules/${id}.md`, 'utf8'));
  const base = { 'base/a.yaml': releaseText(), 'base/kustomization.yaml': 'resources: [a.yaml]' };
  const { stdout } = run('kustomize', 'build', `${folderWith({ ...base, 'prod/kustomization.yaml': advised })}/prod`);
  expect(parse(stdout).spec.values).toEqual({ image: { tag: '1.3.0' } });
});

const IMAGE_CONTROLLERS = '--components-extra=image-reflector-controller,image-automation-controller';

// The tests install Flux 2.8.
const NEW_IN_FLUX_2_9 = {
  HelmRelease: ['postRenderStrategy', 'upgrade.chartNameChangeStrategy', 'valuesFrom.literal'],
  Kustomization: ['buildMetadata', 'ignore', 'postBuild.substituteStrategy'],
  OCIRepository: ['verify.trustedRootSecretRef'],
  ImageUpdateAutomation: ['git.commit.signingKey.type'],
};

function withoutPaths(fields, paths, parent = '') {
  if (fields === true) return true;
  const kept = Object.entries(fields).filter(([key]) => !paths.includes(parent + key));
  return Object.fromEntries(kept.map(([key, child]) => [key, withoutPaths(child, paths, `${parent}${key}.`)]));
}

test("the known fields are those of Flux's CRDs", () => {
  const fieldsOf = (schema) => {
    if (schema.items) return fieldsOf(schema.items);
    if (!schema.properties) return true;
    return Object.fromEntries(Object.entries(schema.properties).map(([key, child]) => [key, fieldsOf(child)]));
  };
  const installed = parseAllDocuments(run('flux', 'install', '--export', IMAGE_CONTROLLERS).stdout).map((document) =>
    document.toJS(),
  );

  for (const [kind, fields] of Object.entries(SPEC_FIELDS)) {
    const { plural, group } = REVIEWED[kind];
    const { versions } = installed.find(({ metadata }) => metadata.name === `${plural}.${group}`).spec;
    const served = fieldsOf(versions.find(({ storage }) => storage).schema.openAPIV3Schema.properties.spec);
    expect(withoutPaths(fields, NEW_IN_FLUX_2_9[kind] ?? [])).toEqual(served);
  }
});
