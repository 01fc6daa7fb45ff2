import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { pageOf } from '../../engine/rule-page.js';
import type { Rule } from '../../model/rule.js';
import { jsonReport } from '../../syntax/output-text.js';
import { printable } from '../../syntax/text.js';
import type { Report } from '../report.js';
import { repositoryPath } from './repository-path.js';
import { describeSubject } from './text.js';

const LEVELS = { deny: 'error', warn: 'warning', off: 'none' };

// GitHub's limit.
const MAX_DESCRIPTION_LENGTH = 1024;

export function formatSarif({ findings }: Report, rules: readonly Rule[], version: string | undefined): string {
  const driver = { name: 'fluxgate', version, rules: rules.map(descriptorOf) };
  const results = findings.map((finding) => ({
    ruleId: finding.rule,
    ruleIndex: rules.findIndex(({ id }) => id === finding.rule),
    level: LEVELS[finding.severity],
    message: { text: messageText([describeSubject(finding), finding.message].filter(Boolean).join(': ')) },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: uriOf(repositoryPath(finding.file)) },
          region: { startLine: finding.line, startColumn: finding.column },
        },
      },
    ],
  }));
  const log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }],
  };
  return jsonReport(log);
}

function descriptorOf(rule: Rule): object {
  // What stands between the page's title and its examples. Its links lead nowhere from a code host's alert.
  const [, prose = ''] = pageOf(rule).split(/^##? .*\n/m);
  const explanation = prose.trim().replace(/\[([^\]]*)\]\([^)]*\.md[^)]*\)/g, '$1');
  const [opening = ''] = explanation.split('\n\n');
  const help = literal(`${explanation}\n\nFor more, run \`fluxgate rules ${rule.id}\`.`);
  return {
    id: rule.id,
    shortDescription: { text: description(rule.summary) },
    fullDescription: { text: description(opening.replaceAll('\n', ' ')) },
    help: { text: help, markdown: help },
    defaultConfiguration: { level: LEVELS[rule.severity] },
  };
}

function description(text: string): string {
  const whole = literal(text);
  if (whole.length <= MAX_DESCRIPTION_LENGTH) return whole;
  // Half as much fits even if it is all braces.
  return `${literal(text.slice(0, MAX_DESCRIPTION_LENGTH / 2 - 1))}…`;
}

/** In a plain message too, `[text](address)` is a link. */
function messageText(text: string): string {
  return literal(printable(text)).replaceAll('](', '] (');
}

/** In SARIF's strings `{0}` is a placeholder, and a brace that means itself is doubled. */
function literal(text: string): string {
  return text.replace(/[{}]/g, '$&$&');
}

function uriOf(path: string): string {
  return isAbsolute(path) ? pathToFileURL(path).href : path.split('/').map(encodeURIComponent).join('/');
}
