import colors from 'picocolors';
import type { Action } from '../../model/change.js';
import { printable } from '../../syntax/text.js';
import type { DiffReport } from '../report.js';
import { describeFolded, describeImage, describeLoss, forReview, headingOf, SIGNS, summaryOf } from './lines.js';
import { atMost, linesOfObject } from './object-lines.js';

const ACTION_WIDTH = 'uninstall'.length;
const MAX_LINES_AN_OBJECT = 100;

/** The plan first, then the images and the objects. */
export function formatDiffText(report: DiffReport, coloured: boolean, verbose = false): string {
  const paint = colors.createColors(coloured);
  const tints: Record<Action, (text: string) => string> = {
    install: paint.green,
    upgrade: paint.cyan,
    uninstall: paint.red,
    missed: paint.yellow,
    held: paint.yellow,
    unknown: paint.magenta,
    none: paint.dim,
  };
  const tinted = (line: string): string =>
    (line.startsWith('+') ? paint.green : line.startsWith('-') ? paint.red : String)(printable(line));
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [[paint.bold(printable(title)), ...lines].join('\n')] : [];

  const clusters = new Set([...report.releases, ...report.objects].map(({ cluster }) => cluster));
  const within = <Entry extends { cluster: string }>(entries: readonly Entry[], cluster: string): Entry[] =>
    entries.filter((entry) => entry.cluster === cluster);
  const plans = [...clusters].flatMap((cluster) =>
    section(`Plan for ${cluster}`, [
      ...within(report.objects, cluster)
        .filter(({ loses }) => loses)
        .map((object) => `  ${paint.red('delete'.padEnd(ACTION_WIDTH))}  ${printable(describeLoss(object))}`),
      ...within(report.releases, cluster).flatMap(({ action, namespace, name, reasons }) => [
        `  ${tints[action](action.padEnd(ACTION_WIDTH))}  ${printable(`${namespace}/${name}`)}`,
        ...reasons.map((reason) => `${' '.repeat(ACTION_WIDTH + 6)}${printable(reason)}`),
      ]),
    ]),
  );
  const mostLines = verbose ? Infinity : MAX_LINES_AN_OBJECT;
  const details = [...clusters].flatMap((cluster) => [
    ...section(
      `Images in ${cluster}`,
      within(report.images, cluster).map((image) => `  ${printable(describeImage(image))}`),
    ),
    ...section(
      `Objects in ${cluster}`,
      forReview(within(report.objects, cluster)).flatMap((object) => [
        `  ${tinted(`${SIGNS[object.change]} ${headingOf(object)}`)}`,
        ...atMost(mostLines, linesOfObject(object, verbose)).map((line) => `    ${tinted(line)}`),
      ]),
    ),
  ]);
  const notes = [...report.unbuilt.map(printable), ...describeFolded(report), summaryOf(report)];
  return `${[...plans, ...details, notes.join('\n')].join('\n\n')}\n`;
}
