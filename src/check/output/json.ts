import type { Report } from '../report.js';

export function formatJson(report: Report): string {
  const findings = report.findings.map((finding) => ({ ...finding, excerpt: undefined }));
  return `${JSON.stringify({ ...report, findings, hasKustomizations: undefined }, undefined, 2)}\n`;
}
