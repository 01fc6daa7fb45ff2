import XmlBuilder from 'fast-xml-builder';
import { printable } from '../../syntax/text.js';
import type { FileFinding, Report } from '../report.js';
import { identified, type IdentifiedFinding } from './identity.js';
import { repositoryPath } from './repository-path.js';
import { describeSubject, describeSummary } from './text.js';
import { describeUnchecked } from './unchecked.js';

/** How the run ended. A reader must show red exactly when the job does. */
export interface Ending {
  readonly status: number;
  readonly fails: (finding: FileFinding) => boolean;
}

interface TestCase {
  readonly name: string;
  readonly file?: string;
  readonly line?: number;
  readonly outcome: 'failure' | 'error' | 'skipped' | 'passed';
  readonly text: string;
}

const SHOWN_OF_FINGERPRINT = 8;
// XML cannot hold these even as references. `printable` has seen to the control characters.
const NOT_XML = /[\p{Cs}\ufffe\uffff]/gu;
// Jenkins and GitLab publish the file that a test's output names in `[[ATTACHMENT|PATH]]`.
const READERS_COMMAND = /\[\[(?=[A-Z]+\|)/g;

/** A test case for each finding and each unchecked part, and one for the run, since readers refuse an empty report. */
export function formatJunit(report: Report, ending: Ending): string {
  const ofFindings = identified(report.findings).map((finding) => caseOf(finding, ending));
  const ofGaps = describeUnchecked(report.unchecked ?? [], true).map((text): TestCase => ({
    name: `unchecked: ${text}`,
    outcome: 'skipped',
    text,
  }));
  const ofCrashes = report.failures.map(({ rule, file, error }): TestCase => ({
    name: `${rule} decided nothing`,
    file: repositoryPath(file),
    outcome: 'skipped',
    text: error,
  }));
  const ofRun: TestCase = { name: 'summary', outcome: outcomeOfRun(ending, ofFindings), text: describeSummary(report) };
  const cases = [...ofFindings, ...ofGaps, ...ofCrashes, ofRun];

  const countOf = (wanted: TestCase['outcome']): number => cases.filter(({ outcome }) => outcome === wanted).length;
  const totals = {
    '@name': 'fluxgate',
    '@tests': cases.length,
    '@failures': countOf('failure'),
    '@errors': countOf('error'),
  };
  const testsuite = { ...totals, '@skipped': countOf('skipped'), testcase: cases.map(elementOf) };
  const builder = new XmlBuilder({
    format: true,
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    suppressBooleanAttributes: false,
  });
  return builder.build({ '?xml': { '@version': '1.0', '@encoding': 'UTF-8' }, testsuites: { ...totals, testsuite } });
}

function caseOf(finding: IdentifiedFinding, { fails }: Ending): TestCase {
  const { rule, severity, message, path, line, column, fingerprint } = finding;
  return {
    // Readers follow a test from run to run by its name, and merge those that share one.
    name: [rule, describeSubject({ ...finding, field: '' }), `(${fingerprint.slice(0, SHOWN_OF_FINGERPRINT)})`]
      .filter(Boolean)
      .join(' '),
    file: path,
    line,
    outcome: fails(finding) ? 'failure' : 'passed',
    text: [`${path}:${line}:${column}`, severity, describeSubject(finding), message].filter(Boolean).join(': '),
  };
}

function outcomeOfRun({ status }: Ending, ofFindings: readonly TestCase[]): TestCase['outcome'] {
  if (status === 2) return 'error';
  const isExplained = ofFindings.some(({ outcome }) => outcome === 'failure');
  return status === 0 || isExplained ? 'passed' : 'failure';
}

function elementOf({ name, file, line, outcome, text }: TestCase): object {
  const shown = xmlText(text);
  // Some readers show the attribute, and others the text.
  const body = outcome === 'passed' ? { 'system-out': shown } : { [outcome]: { '@message': shown, '#text': shown } };
  const place = file === undefined ? {} : { '@file': xmlText(file), '@line': line };
  return { '@name': xmlText(name), '@classname': xmlText(file ?? 'fluxgate'), ...place, ...body };
}

function xmlText(text: string): string {
  return printable(text).replace(NOT_XML, '\ufffd').replace(READERS_COMMAND, '[[ ');
}
