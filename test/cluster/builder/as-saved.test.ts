import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { chart, configMapOf, verdictOn, withRelease } from '../../support/charts.js';
import { folderWith } from '../../support/check.js';
import { run } from '../../support/processes.js';
import { program } from '../../support/programs.js';
import { applying, checkRepository, ENTRY, repositoryWith } from '../../support/repository.js';

// Files as editors save them, or as people mistype them. The verdict is the tool's.

const asIs = (text) => text;
const withMark = (text) => `\ufeff${text}`;
const inUtf16 = (text) => Buffer.from(withMark(text), 'utf16le');
const withCrlf = (text) => text.replaceAll('\n', '\r\n');
const withCr = (text) => text.replaceAll('\n', '\r');

const DB = { name: 'db', version: '1.0.0', condition: 'db.enabled' };
const templates = { 'a.yaml': configMapOf(['a: b']) };

async function expectHelmsVerdict(files, works, denial, values = {}) {
  const root = repositoryWith(withRelease({}, { templates, files, values, dependencies: values.db && [DB] }));
  const { status } = await run(program('helm'), ['template', join(root, 'app')]);
  expect(status).toBe(works ? 0 : 1);
  expect(await verdictOn(root)).toEqual(works ? [] : [expect.stringMatching(denial)]);
}

describe('a schema', () => {
  const SCHEMA = '{\n"$id": "https://example.com/a.json"\n}\n';
  const NO_JSON = /^deny chart-invalid: values.schema.json is no valid JSON Schema: it is no JSON/;

  test.each([
    ['a byte order mark', withMark(SCHEMA), true],
    ['a trailing comma', '{"type": "object",}', false],
    ['a comment', `// Values\n${SCHEMA}`, false],
    ['no content', '', false],
    ['UTF-16', inUtf16(SCHEMA), false],
  ])('with %s', async (_, content, works) => {
    const root = repositoryWith({ ...withRelease({}, { templates }), 'app/values.schema.json': content });
    expect((await run(program('helm'), ['template', join(root, 'app')])).status).toBe(works ? 0 : 1);
    expect(await verdictOn(root)).toEqual(works ? [] : [expect.stringMatching(NO_JSON)]);
  });

  test.each([true, false])('that is no JSON counts only if its subchart is enabled: %s', (enabled) => {
    const files = chart({ name: 'db', templates: {}, files: { 'values.schema.json': '{,}' } }, 'charts/db');
    return expectHelmsVerdict(files, !enabled, NO_JSON, { db: { enabled } });
  });
});

test.each([
  ['a byte order mark', withMark, true],
  ['CRLF', withCrlf, true],
  ['lone carriage returns', withCr, false],
  ['UTF-16', inUtf16, false],
])('a .helmignore with %s', (_, saved, works) => {
  const files = { '.helmignore': saved('templates/b.yaml\n*.bak\n'), 'templates/b.yaml': '{{ fail "kept" }}' };
  return expectHelmsVerdict(files, works, /^deny render-failed: .*kept/);
});

// As `ReadPatterns` in fluxcd/pkg's sourceignore reads it: as bytes, split at line feeds.
test.each([
  ['LF', asIs, []],
  ['CRLF', withCrlf, []],
  ['a byte order mark', withMark, ['deny']],
  ['lone carriage returns', withCr, ['deny']],
  ['UTF-16', inUtf16, ['deny']],
])('the first pattern of a .sourceignore with %s', async (_, saved, severities) => {
  const { findings } = await checkRepository({
    '.sourceignore': saved('notes.yaml\n*.bak\n'),
    [`${ENTRY}/a.yaml`]: { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a' } },
    [`${ENTRY}/notes.yaml`]: 'not: an object',
  });
  expect(findings.map(({ severity }) => severity)).toEqual(severities);
});

test("a plugin's file that is no YAML is denied at its line", async () => {
  const root = repositoryWith({
    [`${ENTRY}/apps.yaml`]: applying('apps', './apps'),
    'apps/kustomization.yaml': { transformers: ['p.yaml'] },
    'apps/p.yaml': 'apiVersion: builtin\nkind: LabelTransformer\nmetadata:\n\tname: p\n',
  });
  expect((await run(program('kustomize'), ['build', join(root, 'apps')])).status).toBe(1);
  expect((await checkRepository(root)).findings).toMatchObject([{ severity: 'deny', file: 'apps/p.yaml', line: 4 }]);
});

test('a file of --with that is no YAML is refused with its line', async () => {
  const path = join(folderWith({ 'a.yaml': 'kind: ConfigMap\nmetadata:\n\tname: a\n' }), 'a.yaml');
  const files = { [`${ENTRY}/a.yaml`]: { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a' } } };
  await expect(checkRepository(files, { with: [path] })).rejects.toThrow(/a\.yaml:3: a tab is used/);
});
