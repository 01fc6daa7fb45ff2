import { Chart, fileWith } from '../../src/builder/charts/chart.js';

/** A chart of these files, where any content but a text is written as JSON. */
export function chartOf(files) {
  const all = Object.entries({ 'Chart.yaml': { name: 'web', version: '1.0.0' }, ...files });
  const textOf = (content) => (typeof content === 'string' ? content : JSON.stringify(content));
  return new Chart(new Map(all.map(([path, content]) => [path, fileWith(path, textOf(content), 'a test')])));
}
