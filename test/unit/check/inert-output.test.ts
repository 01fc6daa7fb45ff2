import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { withoutLogins } from '../../../src/builder/fetch/failure.js';
import { formatGithub } from '../../../src/check/output/github.js';
import { formatGitlab } from '../../../src/check/output/gitlab.js';
import { formatJson } from '../../../src/check/output/json.js';
import { formatJunit } from '../../../src/check/output/junit.js';
import { formatSarif } from '../../../src/check/output/sarif.js';
import { formatText } from '../../../src/check/output/text.js';
import { objectsText } from '../../../src/cli/objects-text.js';
import { yamlToJson } from '../../../src/syntax/go-yaml/to-json.js';
import { printable } from '../../../src/syntax/text.js';
import { folderWith, runFluxgate } from '../../support/check.js';

const CONTROL = /(?!\n)[\p{Cc}\u2028\u2029\u202e]/u;
const COMMAND = /^\s*::forged|##(?:vso)?\[/m;
const RUNS = { seed: 1, numRuns: 300 };

const marks = ['\x1b[2J', '\x9b', '\x7f', '\x85', '\r', '\n', '\u2028', '\u202e', '::forged::', '##[', '##vso[', '#'];
const texts = fc
  .array(fc.constantFrom(...marks, '[a](b)', '\\', '"', '%0A', ' ', 'a word of some length'), { minLength: 1 })
  .map((pieces) => pieces.join(''));

function reportOf(text) {
  const subject = { kind: text, namespace: text, name: text };
  const place = { file: text, line: 1, column: 1, field: text, ...subject };
  return {
    findings: [{ ...place, rule: 'a', severity: 'deny', message: text, excerpt: text, clusters: [text] }],
    stamps: [{ ...place, value: text }],
    unchecked: [{ ...subject, cause: 'fetch', reason: text }],
    failures: [],
    skipped: [],
    summary: { files: 1, objects: 1, denied: 1, warnings: 0, skipped: { notFlux: 0, template: 0, encrypted: 0 } },
  };
}

const FORMATS = {
  text: (report) => formatText(report, false),
  json: formatJson,
  github: formatGithub,
  gitlab: formatGitlab,
  junit: (report) => formatJunit({ ...report, failures: [] }, { status: 1, fails: () => true }),
  sarif: (report) => formatSarif(report, [], '1'),
};

describe.each(Object.entries(FORMATS))('the %s output', (_, format) => {
  test("has no control character and no command of a user's", () => {
    const isInert = (text) => {
      expect(format(reportOf(text))).not.toMatch(CONTROL);
      expect(format(reportOf(text))).not.toMatch(COMMAND);
    };
    fc.assert(fc.property(texts, isInert), RUNS);
  });

  test("has no URL's token", () => {
    const report = reportOf('see https://example.com/a?ref=main&private_token=hunter2&b=c');
    report.findings[0].file = 'a.yaml';
    expect(format(report)).not.toContain('hunter2');
    expect(format(report).replaceAll('&amp;', '&')).toContain('?ref=main&private_token=***&b=c');
  });
});

test('a SARIF message has no link', () => {
  const [{ message }] = JSON.parse(FORMATS.sarif(reportOf('[a](b) [a\\](b)'))).runs[0].results;
  expect(message.text).not.toContain('](');
});

test('JSON keeps the value of what it escapes', () => {
  const isKept = (text) => expect(JSON.parse(formatJson(reportOf(text))).findings[0].message).toBe(text);
  fc.assert(
    fc.property(texts, (text) => void isKept(text)),
    RUNS,
  );
});

test.each([
  ['yaml', (printed) => parseAllDocuments(printed, { version: '1.1' }).map((document) => document.toJS())],
  ['json', (printed) => JSON.parse(printed).items],
])("build's %s is inert, and has each value as it is", (format, read) => {
  const isInert = (text) => {
    const items = [{ data: { [text]: text }, list: [text], url: 'https://example.com?token=a' }];
    const printed = objectsText(items, format);
    expect(printed).not.toMatch(CONTROL);
    expect(printed).not.toMatch(COMMAND);
    expect(read(printed)).toEqual(items);
  };
  fc.assert(fc.property(texts, isInert), RUNS);
});

test("build's yaml quotes each text that Kubernetes would misread", () => {
  const item = { texts: ['0o644', '0X1F', '-0B1', '0O7', '0_x1', '-_1', '7e0_', '1e3', '+.5', '\ta\nb', '\n\ta'] };
  expect(yamlToJson(objectsText([item], 'yaml'))).toEqual(item);
});

test.each([
  ['a missing file', ['check', 'gone\x1b[2J\n::forged::']],
  ['an unknown option', ['check', '--gone\x1b[2J\n::forged::']],
  ['a policy', ['check', '--policy', 'policy.yaml', '.']],
])('the exit-2 message about %s is inert', (_, args) => {
  const cwd = folderWith({ 'policy.yaml': 'rules:\n  "gone\\e[2J\\n::forged::": deny\n' });
  const { status, stderr } = runFluxgate(args, { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('gone')]);
  expect(stderr).not.toMatch(CONTROL);
  expect(stderr).not.toMatch(COMMAND);
});

test('a variable in a query is shown, and a sentence keeps its marks', () => {
  expect(printable('a?token=${TOKEN} and a?sig=b: gone')).toBe('a?token=${TOKEN} and a?sig=***: gone');
});

test('a failed fetch shows only the revision of a query', () => {
  expect(withoutLogins('cannot fetch https://me:a@example.com/b?t=hunter2&ref=v1: refused')).toBe(
    'cannot fetch https://example.com/b?t=***&ref=v1: refused',
  );
});
