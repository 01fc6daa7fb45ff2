import { jsonReport } from '../../syntax/output-text.js';
import { printable } from '../../syntax/text.js';
import type { Report } from '../report.js';
import { identified } from './identity.js';
import { describeSubject } from './text.js';

const SEVERITIES = { deny: 'critical', warn: 'minor' };

/** GitLab's Code Quality report. It has no place for what lacks a file, such as a part that is unchecked. */
export function formatGitlab({ findings }: Report): string {
  const issues = identified(findings).map((finding) => ({
    type: 'issue',
    check_name: finding.rule,
    description: printable([describeSubject(finding), finding.message].filter(Boolean).join(': ')),
    categories: ['Bug Risk'],
    severity: SEVERITIES[finding.severity],
    fingerprint: finding.fingerprint,
    location: { path: finding.path, lines: { begin: finding.line, end: finding.line } },
  }));
  return jsonReport(issues);
}
