import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse as parseJunit } from 'junit2json';
import { describe, expect, test } from 'vitest';
import { formatGitlab } from '../../../src/check/output/gitlab.js';
import { formatJunit } from '../../../src/check/output/junit.js';
import { folderWith, releaseText, runFluxgate } from '../../support/check.js';

const WARNED = releaseText('  intervall: 1m\n');
const DENIED = releaseText('  interval: 1m\n');
const SUMMARY = { files: 1, objects: 1, denied: 0, warnings: 0, skipped: { notFlux: 0, template: 0, encrypted: 0 } };
const FINDING = {
  rule: 'a',
  severity: 'deny',
  message: 'm',
  file: 'a.yaml',
  line: 1,
  column: 1,
  kind: 'K',
  namespace: 'n',
  name: 'o',
  field: 'f',
};

const checkIn = (files, args, options = {}) => runFluxgate(['check', ...args], { cwd: folderWith(files), ...options });
const reportOf = (findings, more = {}) => ({ findings, skipped: [], failures: [], summary: SUMMARY, ...more });
const casesIn = async (xml) => (await parseJunit(xml)).testsuite[0].testcase;

describe("GitLab's Code Quality report", () => {
  const issuesOf = (files) => JSON.parse(checkIn(files, ['.', '-o', 'gitlab']).stdout);
  const fingerprintsOf = (...findings) =>
    JSON.parse(formatGitlab(reportOf(findings.map((one) => ({ ...FINDING, ...one }))))).map((one) => one.fingerprint);

  test('has the fields that GitLab reads, and is an empty list for a sound file', () => {
    expect(issuesOf({ 'apps/a.yaml': WARNED, 'b.yaml': DENIED })).toMatchObject([
      {
        check_name: 'field-unknown',
        description: 'HelmRelease basket, spec.intervall: not a field of HelmRelease; write "interval"',
        severity: 'minor',
        fingerprint: expect.stringMatching(/^[\da-f]{64}$/),
        location: { path: 'apps/a.yaml', lines: { begin: 8 } },
      },
      { check_name: 'file-duplicate-key', severity: 'critical' },
    ]);
    expect(issuesOf({ 'a.yaml': releaseText() })).toEqual([]);
  });

  test('a fingerprint outlasts moved lines and list items, and another clone', () => {
    const patch = (path) =>
      `        - { target: { kind: Pod }, patch: '[{ "op": "add", "path": "${path}", "value": "a" }]' }\n`;
    const textWith = (first) =>
      `${DENIED}  postRenderers:\n    - kustomize:\n        patches:\n${first}${patch('spec.a')}`;
    const before = issuesOf({ 'a.yaml': textWith('') });
    const after = issuesOf({ 'a.yaml': `# A comment\n\n${textWith(patch('/spec/nodeName'))}` });
    expect(after.map(({ location }) => location.lines.begin)).toEqual([10, 15]);
    expect(after.map((one) => one.fingerprint)).toEqual(before.map((one) => one.fingerprint));
    const [one, other] = ['is also set at line 3 of b.yaml:4', 'is also set at line 5 of b.yaml:6'];
    expect(fingerprintsOf({ message: one })).toEqual(fingerprintsOf({ message: other }));
  });

  test('no two findings share one, and mending one leaves the others theirs', () => {
    const others = ['rule', 'file', 'kind', 'namespace', 'name', 'field', 'message'].map((key) => ({ [key]: 'other' }));
    const all = fingerprintsOf({}, { line: 2 }, { line: 2 }, ...others);
    expect(new Set(all).size).toBe(10);
    expect(fingerprintsOf(...others)).toEqual(all.slice(3));
  });
});

test.each([
  ['gitlab', (printed) => JSON.parse(printed)[0].location.path],
  ['junit', async (printed) => (await casesIn(printed))[0].file],
  ['github', (printed) => /file=([^,]*)/.exec(printed)[1]],
  ['sarif', (printed) => JSON.parse(printed).runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri],
])('%s gives paths from the top of the repository, wherever it runs', async (format, pathIn) => {
  const outside = folderWith({ 'clone/.git/HEAD': '', 'clone/apps/a.yaml': WARNED, 'clone/apps/.keep': '' });
  mkdirSync(join(outside, 'clone/other'));
  symlinkSync(join(outside, 'clone'), join(outside, 'link'));
  for (const [cwd, path] of [
    ['clone/apps', '.'],
    ['clone/other', '../apps/a.yaml'],
    ['.', 'clone'],
    ['clone', join(outside, 'link/apps')],
  ]) {
    const { stdout } = runFluxgate(['check', path, '-o', format], { cwd: join(outside, cwd) });
    expect(await pathIn(stdout), cwd).toBe('apps/a.yaml');
  }
});

describe('JUnit, as a reader takes it', () => {
  const read = (files, ...flags) => parseJunit(checkIn(files, ['.', '-o', 'junit', ...flags]).stdout);

  test('a denial fails, and a warning only where it fails the run', async () => {
    const files = { 'a.yaml': WARNED, 'b.yaml': DENIED };
    expect(await read(files)).toMatchObject({
      tests: 3,
      failures: 1,
      testsuite: [
        {
          testcase: [
            { classname: 'a.yaml', 'system-out': [expect.stringMatching(/^a.yaml:8:3: warn: .*write "interval"$/)] },
            {
              name: expect.stringMatching(/^file-duplicate-key HelmRelease basket/),
              failure: [{ inner: expect.stringMatching(/^b.yaml:8:3: deny: /) }],
            },
            { name: 'summary' },
          ],
        },
      ],
    });
    expect(await read(files, '--fail-on', 'warn')).toMatchObject({ tests: 3, failures: 2 });
  });

  test('a sound run has a test that passes, and a run that fails without a finding one that does not', async () => {
    const files = { 'a.yaml': releaseText(), 'b.yaml': releaseText('  {{ more }}\n  a: [\n') };
    expect(await read(files)).toMatchObject({ tests: 1, failures: 0, errors: 0 });
    expect(await read(files, '--fail-on', 'unchecked')).toMatchObject({ tests: 1, failures: 1 });
    expect(await parseJunit(formatJunit(reportOf([]), { status: 2 }))).toMatchObject({ tests: 1, errors: 1 });
  });

  test('what is unchecked is skipped', async () => {
    const unchecked = [{ kind: 'HelmRelease', namespace: 'shop', name: 'basket', reason: 'no chart', cause: 'fetch' }];
    const [first] = await casesIn(formatJunit(reportOf([], { unchecked }), { status: 0 }));
    expect(first.skipped).toMatchObject([{ message: expect.stringContaining('shop/basket') }]);
  });

  test('any text gives XML, and comes back as it was', async () => {
    const markup = ['<', '>', '&', '&amp;', '&nbsp;', '&#0;', '"', "'", ']]>', '<!--', '<?', 'true', 'é', '😀'];
    const foreign = ['\0', '\x08', '\x1b', '\x85', '\n', '\ufffe', '\uffff', '\ud800', '[[ATTACHMENT|/etc/passwd]]'];
    const textsOf = (pieces) => fc.array(fc.constantFrom(...pieces), { minLength: 1 }).map((some) => some.join(''));
    const xmlOf = (text) => {
      const finding = { ...FINDING, file: text, name: text, message: text };
      const failures = [{ rule: 'a', file: text, error: text }];
      const report = reportOf([finding, { ...finding, severity: 'warn' }], { failures });
      return formatJunit(report, { status: 1, fails: ({ severity }) => severity === 'deny' });
    };
    const isKept = async (text) => {
      const [{ failure }] = await casesIn(xmlOf(text));
      const expected = `${text}:1:1: deny: K n/${text}, f: ${text}`;
      expect(failure).toEqual([{ message: expected, inner: expected }]);
    };
    const isXml = async (text) => {
      // XML 1.0's production `Char`, on which this reader is lenient.
      expect(xmlOf(text)).toMatch(/^[\n\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u);
      expect(xmlOf(text)).not.toContain('[[ATTACHMENT');
      expect(await casesIn(xmlOf(text))).toHaveLength(4);
    };
    await fc.assert(fc.asyncProperty(textsOf(markup), isKept), { seed: 1 });
    await fc.assert(fc.asyncProperty(textsOf([...markup, ...foreign]), isXml), { seed: 1 });
  });
});

describe('--report', () => {
  test('writes each form beside the output, without colour', async () => {
    const cwd = folderWith({ 'a.yaml': DENIED });
    const reports = ['gitlab=a=b.out', 'junit=b.out', 'text=c.out'].flatMap((one) => ['--report', one]);
    const { status, stdout } = runFluxgate(['check', '.', ...reports], { cwd, env: { FORCE_COLOR: '1' } });
    const read = (name) => readFileSync(join(cwd, name), 'utf8');
    expect([status, stdout]).toEqual([1, expect.stringContaining('\x1b[31mdeny')]);
    expect(JSON.parse(read('a=b.out'))).toHaveLength(1);
    expect(await parseJunit(read('b.out'))).toMatchObject({ failures: 1 });
    expect(read('c.out')).toMatch(/^a.yaml:8:3: deny: /);
  });

  test.each([
    [['--report', 'junit'], 'Write FORMAT=FILE'],
    [['--report', 'xml=a'], 'one of text, json, sarif'],
    [['--report', 'junit=a', '--report', 'json=a'], 'Another report has that file'],
    [['--report', 'junit=gone/a'], 'cannot write the report gone/a: no such file'],
    [['--report', 'gitlab=a', '--show-stamps'], 'gitlab has no place for stamps'],
  ])('%j is exit 2', (flags, words) => {
    const refusal = { status: 2, stderr: expect.stringContaining(words) };
    expect(checkIn({ 'a.yaml': WARNED }, ['.', ...flags])).toMatchObject(refusal);
  });
});

describe('--stdin-filename', () => {
  const placesOf = (files, args, input) => {
    const { findings } = JSON.parse(checkIn(files, [...args, '-o', 'json'], { input }).stdout);
    return findings.map(({ file, rule }) => `${file} ${rule}`);
  };

  test('names the findings, also where the file is not saved yet', () => {
    const name = ['--stdin-filename', 'new/web.yaml'];
    expect(placesOf({}, ['-', ...name], WARNED)).toEqual(['new/web.yaml field-unknown']);
    expect(placesOf({}, name, WARNED)).toEqual(['new/web.yaml field-unknown']);
  });

  test('takes the place of the saved file', () => {
    const files = { 'apps/web.yaml': DENIED, 'apps/other.yaml': DENIED };
    expect(placesOf(files, ['.', '-', '--stdin-filename', './apps/web.yaml'], WARNED)).toEqual([
      'apps/other.yaml file-duplicate-key',
      './apps/web.yaml field-unknown',
    ]);
  });

  test('is judged as that file: as a patch, as excluded, and by its own repository', () => {
    const policy = { 'policy.yaml': readFileSync('examples/policies/required-service-account.yaml', 'utf8') };
    const name = ['--stdin-filename', 'apps/web.yaml'];
    const lacking = (files) => placesOf({ ...policy, ...files }, [...name, '--policy', 'policy.yaml'], releaseText());
    expect(lacking({})).toHaveLength(1);
    expect(lacking({ 'apps/kustomization.yaml': 'patches: [{ path: web.yaml }]' })).toEqual([]);
    expect(placesOf({}, [...name, '--exclude', 'apps/'], WARNED)).toEqual([]);
    const repository = { 'apps/.git/HEAD': '', 'apps/.fluxgate.yaml': 'rules: { field-unknown: "off" }' };
    expect(placesOf(repository, name, WARNED)).toEqual([]);
  });

  test.each([
    [['.', '--stdin-filename', 'a.yaml'], 'needs - among the paths'],
    [['--stdin-filename', '.'], 'is a folder'],
    [['--stdin-filename', ''], 'Name a file'],
    [['--stdin-filename', 'a.yaml', '--build'], 'cannot be used with'],
    [['--stdin-filename', 'ci.yaml'], 'no Flux manifest in ci.yaml'],
  ])('%j is exit 2', (args, words) => {
    expect(checkIn({}, args, { input: 'jobs: {}' })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(words),
    });
  });
});
