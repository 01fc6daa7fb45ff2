import { jsonReport } from '../../syntax/output-text.js';
import type { Report } from '../report.js';

export function formatJson(report: Report): string {
  const findings = report.findings.map((finding) => ({ ...finding, excerpt: undefined }));
  const skipped = report.skipped.length > 0 ? report.skipped : undefined;
  return jsonReport({ ...report, findings, skipped, hasKustomizations: undefined });
}
