import type { ChangedObject, DiffReport, PlannedRelease, Remark } from '../report.js';
import { describeFolded, describeImage, headingOf, linesOfField, SIGNS, summaryOf } from './lines.js';
import { fenced, inline, Page } from './markdown-text.js';

const MAX_LINES_AN_OBJECT = 150;

/** For a pull request: the plan first, the objects folded, and all within GitHub's limit. */
export function formatDiffMarkdown(report: DiffReport, remarks: readonly Remark[], lastLine: string): string {
  const page = new Page();
  const hasSeveral = new Set([...report.releases, ...report.objects].map(({ cluster }) => cluster)).size > 1;
  const where = ({ cluster }: { cluster: string }): string => (hasSeveral ? ` in ${cluster}` : '');
  const section = (title: string, blocks: readonly string[], noun: string, share: number): void => {
    if (blocks.length === 0) return;
    page.always(`\n### ${title}\n`);
    page.some(blocks, noun, share);
  };
  const planOf = (release: PlannedRelease): string =>
    [
      `- **${release.action}** ${inline(`${release.namespace}/${release.name}${where(release)}`)}`,
      ...release.reasons.map((reason) => `  - ${inline(reason)}`),
    ].join('\n');
  const blockOf = (object: ChangedObject): string => {
    const lines = object.fields.flatMap(linesOfField);
    const more = lines.length > MAX_LINES_AN_OBJECT ? [`  … and ${lines.length - MAX_LINES_AN_OBJECT} more lines`] : [];
    return fenced('diff', [
      `${SIGNS[object.change]} ${headingOf(object)}${where(object)}`,
      ...lines.slice(0, MAX_LINES_AN_OBJECT),
      ...more,
    ]);
  };
  const linesOf = (levels: readonly Remark['level'][]): string[] =>
    levels.flatMap((wanted) =>
      remarks.filter(({ level }) => level === wanted).map(({ level, text }) => `- **${level}** ${inline(text)}`),
    );

  page.always(`## What Flux will do\n\n${summaryOf(report)}`);
  section('Plan', report.releases.map(planOf), 'releases', 0.7);
  section('Findings', linesOf(['deny', 'warn']), 'findings', 0.6);
  section('Not built', [...report.unbuilt.map((line) => `- ${inline(line)}`), ...linesOf(['unchecked'])], 'lines', 0.2);
  section(
    'Images',
    report.images.map((image) => `- ${inline(describeImage(image) + where(image))}`),
    'images',
    0.4,
  );
  if (report.objects.length > 0) {
    page.always(`\n<details>\n<summary>Objects (${report.objects.length})</summary>\n`);
    page.some(report.objects.map(blockOf), 'objects');
    page.always('\n</details>');
  }
  for (const line of describeFolded(report)) page.always(`\n${line}`);
  page.always(`\n${inline(lastLine)}`);
  return page.toString();
}
