import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { CLI } from '../support/fluxgate.js';
import { mustRun } from '../support/processes.js';

const read = (path) => readFileSync(path, 'utf8');

test('the package, its lock, the chart, the changelog and --version agree', async () => {
  const { version } = JSON.parse(read('package.json'));
  const chart = parse(read('charts/fluxgate/Chart.yaml'));
  const others = {
    lock: JSON.parse(read('package-lock.json')).version,
    chart: chart.version,
    image: chart.appVersion,
    changelog: /^## (\d\S*)/m.exec(read('CHANGELOG.md'))?.[1],
    command: (await mustRun(process.execPath, [CLI, '--version'])).trim(),
  };
  expect(others).toEqual({ lock: version, chart: version, image: version, changelog: version, command: version });
});
