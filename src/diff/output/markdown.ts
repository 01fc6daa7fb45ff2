import type { ChangedObject, DiffReport, PlannedRelease, Remark } from '../report.js';
import { describeFolded, describeImage, describeLoss, forReview, headingOf, SIGNS, summaryOf } from './lines.js';
import { fenced, inline, Page } from './markdown-text.js';
import { atMost, linesOfObject } from './object-lines.js';

// Each object gets the first of these with which all fit, so that a long one takes no other's place.
const LINES_AN_OBJECT = [150, 100, 60, 40, 25, 15, 9, 6, 3, 0];
// More would push the findings off the first screen.
const MAX_UNFOLDED_RELEASES = 10;

type Where = (entry: { readonly cluster: string }) => string;

/** For a pull request: the verdict and the plan first, the objects folded, and all within GitHub's limit. */
export function formatDiffMarkdown(report: DiffReport, remarks: readonly Remark[], lastLine: string): string {
  const page = new Page([...describeFolded(report), inline(lastLine)].map((line) => `\n${line}`));
  const hasSeveral = new Set([...report.releases, ...report.objects].map(({ cluster }) => cluster)).size > 1;
  const where: Where = ({ cluster }) => (hasSeveral ? ` in ${cluster}` : '');
  const section = (title: string, blocks: readonly string[], noun: string, share: number): void => {
    if (blocks.length === 0) return;
    page.always(`\n### ${title}\n`);
    page.some(blocks, noun, share);
  };
  const itemsOf = (wanted: Remark['level']): string[] =>
    remarks.filter(({ level }) => level === wanted).map(({ level, text }) => `- **${level}** ${inline(text)}`);
  const [denials, warnings] = [itemsOf('deny'), itemsOf('warn')];
  const unbuilt = report.unbuilt.map((line) => `- ${inline(line)}`);
  const images = report.images.map((image) => `- ${inline(describeImage(image) + where(image))}`);

  const verdict = denials.length > 0 ? `**${denials.length} denied.** ` : '';
  page.always(`## What Flux will do\n\n${verdict}${summaryOf(report)}`);
  section('Changes to the check itself', itemsOf('note'), 'notes', 0.2);
  addPlan(page, report, where);
  section('Findings', [...denials, ...warnings], 'findings', 0.7);
  section('Not checked', [...unbuilt, ...itemsOf('unchecked')], 'lines', 0.3);
  section('Images', images, 'images', 0.3);
  addObjects(page, forReview(report.objects), where);
  return page.toString();
}

function addPlan(page: Page, { objects, releases }: DiffReport, where: Where): void {
  const itemOf = (release: PlannedRelease): string =>
    [
      `- **${release.action}** ${inline(`${release.namespace}/${release.name}${where(release)}`)}`,
      ...release.reasons.map((reason) => `  - ${inline(reason)}`),
    ].join('\n');
  const losses = objects
    .filter(({ loses }) => loses)
    .map((one) => `- **delete** ${inline(describeLoss(one) + where(one))}`);
  if (losses.length + releases.length === 0) return;
  page.always('\n### Plan\n');
  page.some(losses, 'deletions', 0.2);

  // What is uninstalled is never folded, in whichever cluster.
  const sorted = releases.toSorted((one, other) => Number(isUninstall(other)) - Number(isUninstall(one)));
  const unfolded = Math.max(MAX_UNFOLDED_RELEASES, releases.filter(isUninstall).length);
  page.some(sorted.slice(0, unfolded).map(itemOf), 'releases', 0.2);
  const rest = sorted.slice(unfolded);
  folded(page, `More releases (${rest.length})`, rest.map(itemOf), 'releases', 0.25);
}

function isUninstall({ action }: PlannedRelease): boolean {
  return action === 'uninstall';
}

function addObjects(page: Page, objects: readonly ChangedObject[], where: Where): void {
  const whole = objects.map((object) => ({
    heading: `${SIGNS[object.change]} ${headingOf(object)}${where(object)}`,
    lines: linesOfObject(object, false),
  }));
  const blocksOf = (most: number): string[] =>
    whole.map(({ heading, lines }) => fenced('diff', [heading, ...atMost(most, lines)]));
  const title = `Objects (${objects.length})`;
  const most = LINES_AN_OBJECT.find((count) => page.fits([opening(title), ...blocksOf(count)])) ?? 0;
  folded(page, title, blocksOf(most), 'objects', 1);
}

function folded(page: Page, title: string, blocks: readonly string[], noun: string, share: number): void {
  if (blocks.length === 0) return;
  page.always(opening(title));
  page.some(blocks, noun, share);
  page.always('\n</details>');
}

function opening(title: string): string {
  return `\n<details>\n<summary>${title}</summary>\n`;
}
