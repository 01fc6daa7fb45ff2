import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { postRenderersDigest } from '../../../src/flux/post-renderers.js';
import { builtInRules } from '../../../src/engine/rules.js';
import { folderWith, releaseText, runFluxgate } from '../../support/check.js';

const WARNED = releaseText('  intervall: 1m\n');
const DENIED = releaseText('  interval: 1m\n');

const checkIn = (files, args = ['.'], options = {}) =>
  runFluxgate(['check', ...args], { cwd: folderWith(files), ...options });

describe('fluxgate check', () => {
  test('prints the place, an excerpt and a count, and a warning is exit 0', () => {
    const { status, stdout } = checkIn({ 'apps/a.yml': WARNED, 'ci.yaml': 'jobs: {}', 'README.md': DENIED });
    expect(stdout).toBe(`apps/a.yml:8:3: warn: not a field of HelmRelease; write "interval" (field-unknown)
  HelmRelease basket, spec.intervall
  8 |   intervall: 1m
    |   ^

Checked 1 object in 1 file: 0 denied, 1 warning. Skipped 1 file: 1 not Flux's.
`);
    expect(status).toBe(0);
  });

  test('a denial is exit 1, unless the policy audits', () => {
    const files = { 'a.yaml': DENIED, 'policy.yaml': 'audit: true' };
    expect(checkIn(files).status).toBe(1);
    expect(checkIn(files, ['a.yaml', '--policy', 'policy.yaml']).status).toBe(0);
  });

  test.each([
    [['a.yaml', 'absent'], 'cannot read absent: no such file or directory'],
    [['other.yaml'], "nothing to check: no Flux manifest in other.yaml. Skipped 1 file: 1 not Flux's."],
    [['-'], 'nothing to check'],
    [['a.yaml', '--policy', 'other.yaml'], 'other.yaml:1:1: kind: unknown key'],
    [['a.yaml', '--output', 'xml'], 'Allowed choices are'],
    [[], 'missing required argument'],
  ])('%j is exit 2', (args, message) => {
    const result = checkIn({ 'a.yaml': WARNED, 'other.yaml': 'kind: Service' }, args, { input: '' });
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });

  test('JSON, from standard input', () => {
    expect(JSON.parse(checkIn({}, ['-', '--output', 'json'], { input: WARNED }).stdout)).toEqual({
      findings: [
        {
          rule: 'field-unknown',
          severity: 'warn',
          message: expect.any(String),
          file: '<stdin>',
          line: 8,
          column: 3,
          kind: 'HelmRelease',
          namespace: '',
          name: 'basket',
          field: 'spec.intervall',
        },
      ],
      failures: [],
      ignored: [],
      summary: {
        ignored: 0,
        files: 1,
        objects: 1,
        denied: 0,
        warnings: 1,
        skipped: { notFlux: 0, template: 0, encrypted: 0 },
      },
    });
  });

  test('--show-stamps prints what the webhook would add', () => {
    const text = releaseText('  postRenderers: []\n');
    const digest = postRenderersDigest(parse(text));
    const field = 'metadata.annotations["fluxgate.dev/post-renderers-digest"]';
    const output = (...flags) => checkIn({ 'a.yaml': text }, ['.', ...flags]).stdout;
    expect(output('--show-stamps')).toContain(`a.yaml:3:1: stamp: HelmRelease basket, ${field} = "${digest}"`);
    expect(JSON.parse(output('--show-stamps', '-o', 'json')).stamps).toMatchObject([{ field, value: digest }]);
    expect(output()).not.toContain(digest);
  });

  test('SARIF', () => {
    const { version, runs } = JSON.parse(checkIn({ 'my apps/a.yaml': DENIED }, ['.', '-o', 'sarif']).stdout);
    const [{ tool, results }] = runs;
    const physicalLocation = {
      artifactLocation: { uri: 'my%20apps/a.yaml' },
      region: { startLine: 8, startColumn: 3 },
    };
    expect(version).toBe('2.1.0');
    expect(results).toMatchObject([
      { ruleId: 'file-duplicate-key', level: 'error', locations: [{ physicalLocation }] },
    ]);
    expect(tool.driver.rules[results[0].ruleIndex].id).toBe('file-duplicate-key');
  });

  test('SARIF doubles braces, and gives each rule the help that GitHub asks for', () => {
    const args = ['check', 'test/cases/findings/sarif-braces.yaml', '--policy', 'examples/policies/no-latest-tag.yaml'];
    const [{ tool, results }] = JSON.parse(runFluxgate([...args, '-o', 'sarif']).stdout).runs;
    expect(results.map(({ message }) => message.text)).toContainEqual(expect.stringContaining('"web{{0}}("'));
    expect(tool.driver.rules.length).toBeGreaterThan(builtInRules.length);
    for (const { shortDescription, fullDescription, help } of tool.driver.rules) {
      for (const text of [shortDescription.text, fullDescription?.text, help?.text, help?.markdown]) {
        expect(text.replaceAll(/\{\{|\}\}/g, '')).toMatch(/^[^{}]+$/);
      }
      expect(fullDescription.text.length).toBeLessThanOrEqual(1024);
      expect(help.markdown).not.toMatch(/\]\([^)]*\.md/);
    }
    const { help } = tool.driver.rules.find(({ id }) => id === 'include-cycle');
    expect(help.text).toMatch(/^A GitRepository builds its artifact.*fluxgate rules include-cycle/s);
  });

  // Other systems refuse such names.
  test.runIf(process.platform === 'linux')('files, folders and links whose names are not UTF-8 are read', () => {
    const cwd = folderWith({});
    const latin1 = (name) => Buffer.concat([Buffer.from(`${cwd}/`), Buffer.from(name, 'latin1')]);
    mkdirSync(latin1('büro'));
    for (const name of ['büro/a.yaml', 'café.yaml', 'cafè.yaml']) writeFileSync(latin1(name), WARNED);
    symlinkSync(latin1('café.yaml'), latin1('über.yaml'));
    const { status, stdout } = runFluxgate(['check', '.', '-o', 'json'], { cwd });
    expect(status).toBe(0);
    const files = JSON.parse(stdout).findings.map(({ file }) => file);
    expect(files).toEqual(['b\ufffdro/a.yaml', 'caf\ufffd.yaml', 'caf\ufffd.yaml']);
    expect(runFluxgate(['check', 'caf\ufffd.yaml'], { cwd }).stderr).toContain('not UTF-8; name its folder');
  });

  test("GitHub's annotations, which a file cannot forge", () => {
    const text = releaseText('  intervall: 1m\n', { name: '"a\\n::error::b"' });
    expect(checkIn({ 'a,b.yaml': text }, ['./a,b.yaml', '-o', 'github']).stdout.split('\n')).toEqual([
      expect.stringMatching(/^::warning file=a%2Cb.yaml,line=8,col=3,title=field-unknown::HelmRelease a%0A::error/),
      expect.stringMatching(/^Checked 1 object/),
      '',
    ]);
  });

  test('colour only when asked for or on a terminal', () => {
    expect(checkIn({ 'a.yaml': WARNED }, ['.'], { env: { CI: 'true' } }).stdout).not.toContain('\x1b');
    expect(checkIn({ 'a.yaml': WARNED }, ['.'], { env: { FORCE_COLOR: '1' } }).stdout).toContain('\x1b[33mwarn');
  });

  test('CRLF, byte order marks and UTF-16 give the same place', () => {
    const utf16 = Buffer.from(`\ufeff${WARNED}`, 'utf16le');
    const files = {
      'crlf.yaml': WARNED.replaceAll('\n', '\r\n'),
      'cr.yaml': WARNED.replaceAll('\n', '\r'),
      'bom.yaml': `\ufeff${WARNED}`,
      'le.yaml': utf16,
      'be.yaml': Buffer.from(utf16).swap16(),
    };
    const { findings } = JSON.parse(checkIn(files, ['.', '-o', 'json']).stdout);
    expect(findings.map(({ line, column }) => [line, column])).toEqual(Array(5).fill([8, 3]));
  });

  test('a file in a Windows code page is denied, as kustomize refuses it', () => {
    const { status, stdout } = checkIn({ 'a.yaml': Buffer.from(releaseText('  # café\n'), 'latin1') });
    expect(stdout).toMatch(/^a.yaml:8:8: deny: .*save the file as UTF-8/);
    expect(status).toBe(1);
  });

  test('each file is read once, through loops, broken links and repeated paths', () => {
    const cwd = folderWith({ 'apps/a.yaml': WARNED, '.git/b.yaml': DENIED });
    symlinkSync('..', join(cwd, 'apps/up'));
    symlinkSync('nowhere', join(cwd, 'broken.yaml'));
    expect(runFluxgate(['check', '.', 'apps/a.yaml'], { cwd }).stdout).toContain('Checked 1 object in 1 file');
  });

  test.each([
    '  values:\n    password: hunter2 # {"$imagepolicy": "a"}\n',
    '  values:\n    db:\n      password: hunter2: x\n',
    '  values:\n    password: "hunter2\n',
    '  values:\n    password: a\n    password: hunter2\n',
    '  values: {password: hunter2}\n  values: {password: hunter2}\n',
    '---\nkind: Secret\nstringData:\n  password: *hunter2\n',
  ])('an excerpt shows no value: %j', (spec) => {
    const { stdout } = checkIn({ 'a.yaml': releaseText(spec) });
    expect(stdout).toContain('…');
    expect(stdout).not.toContain('hunter2');
  });

  test("it loads none of the server's libraries, and zod only for a policy file", () => {
    function loaded(args) {
      const options = { env: { NODE_DEBUG: 'esm,module' }, maxBuffer: 1e8 };
      const { stderr } = checkIn({ 'a.yaml': WARNED, 'p.yaml': '' }, args, options);
      // A library that is bundled is named in its chunk.
      const chunks = new Set(stderr.match(/file:\S+\/dist\/cli\/[\w-]+\.js/g));
      return [stderr, ...[...chunks].map((url) => readFileSync(new URL(url), 'utf8'))].join('\n');
    }
    expect(
      loaded(['a.yaml']).match(
        /node_modules\/(@kubernetes|express|pino|zod|prom-client|selfsigned|fast-xml-builder)\//,
      )?.[0],
    ).toBeUndefined();
    expect(loaded(['a.yaml', '--policy', 'p.yaml']).includes('node_modules/zod/')).toBe(true);
  });
});

describe('fluxgate rules', () => {
  test("lists every rule, with a policy's levels and custom rules", () => {
    const { stdout } = runFluxgate(['rules', '--policy', 'examples/policies/allowed-git-hosts.yaml']);
    for (const { id, severity } of builtInRules) expect(stdout).toMatch(new RegExp(`^${id} +${severity} `, 'm'));
    expect(stdout).toMatch(/^git-host-allowed +deny +admission +this Git host/m);
  });

  test("knows the rules in a repository's settings", () => {
    const settings = "customRules: [{id: ours, kinds: [Job], expression: 'true'}]";
    const cwd = folderWith({ '.git/HEAD': 'ref: refs/heads/main', '.fluxgate.yaml': settings });
    expect(runFluxgate(['rules', 'ours'], { cwd }).stdout).toContain('Runs in: build. Kinds: Job.');
  });

  test('explains one, from any folder', () => {
    const { stdout } = runFluxgate(['rules', 'field-unknown'], { cwd: folderWith({}) });
    expect(stdout).toMatch(/^# field-unknown\n.*## Wrong.*## Right.*Level: warn/s);
  });

  test('an unknown id is exit 2', () => {
    const stderr = 'fluxgate: there is no rule "file-syntx"; did you mean "file-syntax"?\n';
    expect(runFluxgate(['rules', 'file-syntx'])).toMatchObject({ status: 2, stderr });
  });
});
