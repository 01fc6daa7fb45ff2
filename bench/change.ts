import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../src/builder/tools.js';
import { edit } from '../test/support/changes.js';
import { startChartServer } from '../test/support/chart-server.js';
import { CLI } from '../test/support/fluxgate.js';
import { startGitServer } from '../test/support/git-server.js';
import { scratchDir } from '../test/support/processes.js';
import { program } from '../test/support/programs.js';
import { clustersOnOneBase, createdChart, LAYOUTS, releaseFile } from './change-workload.js';
import { cpuSeconds, fleetOf, seconds } from './cpu-time.js';
import { median } from './statistics.js';

const SIZES = { 200: 3, 2000: 1 };
const MOST_OVER_FLATE = { 'a Kustomization for each app': 2, 'one Kustomization': 1 };
const SHARED_RELEASES = 20;

const fluxgate = (...args) => [process.execPath, CLI, ...args];
const DIFF = fluxgate('diff', '--base=HEAD', 'cluster');
const UPGRADES = /Releases: 1 upgrade\./;

function ratio(name, own, other, most) {
  const target = `at most ${most}`;
  if (other === undefined) return { name, figure: `flate is not on PATH (${seconds(own)})`, target };
  return {
    name,
    figure: `${(own / other).toFixed(2)} (${seconds(own)} and ${seconds(other)})`,
    target,
    met: own <= most * other,
  };
}

/** By a helm that logs each render. Only this run pays for it. */
async function rendersOfDiff(root, home) {
  const log = join(home, 'log');
  const script = `#!/bin/sh\n[ "$1" = template ] && echo >> '${log}'\nexec '${program('helm')}' "$@"\n`;
  writeFileSync(join(home, 'helm'), script, { mode: 0o755 });
  await cpuSeconds(DIFF, { root, home, path: `${home}:${process.env.PATH}`, expected: UPGRADES });
  return existsSync(log) ? readFileSync(log).length : 0;
}

/** In turns, so that all meet the same machine, and each on an empty cache. */
async function oneChanged(root, { layout, releases }, newHome) {
  edit(root, releaseFile(0, 3));
  const times = { diff: [], check: [], flate: [] };
  const measure = async (name, command, expected) =>
    times[name].push(await cpuSeconds(command, { root, home: newHome(), expected }));
  for (let round = 0; round < SIZES[releases]; round++) {
    await measure('diff', DIFF, UPGRADES);
    await measure('check', fluxgate('check', '--build', '--base=HEAD', 'cluster'), /0 denied, 0 warnings/);
    if (findProgram('flate'))
      await measure('flate', ['flate', 'diff', 'all', '--base=HEAD', '--no-progress', '--path=cluster'], /replicas/);
  }

  const [diff, check] = [median(times.diff), median(times.check)];
  const flate = times.flate.length > 0 ? median(times.flate) : undefined;
  const renders = await rendersOfDiff(root, newHome());
  const subject = `one of ${releases} releases changed, ${layout}`;
  return [
    ratio(`diff, ${subject}: CPU time over flate's`, diff, flate, MOST_OVER_FLATE[layout]),
    ratio('check --build --base of the same, over diff', check, diff, 1.2),
    { name: 'Its renders', figure: `${renders}`, target: 'one for each side', met: renders === 2 },
  ];
}

async function manyClusters(fleetFor, newHome) {
  const warm = async (clusters) => {
    const root = await fleetFor(`clusters-${clusters}`, (urls) => clustersOnOneBase(clusters, SHARED_RELEASES, urls));
    const run = { root, home: newHome(), expected: new RegExp(`${clusters * SHARED_RELEASES} releases: 0 denied`) };
    await cpuSeconds(fluxgate('check', '--build'), run);
    return cpuSeconds(fluxgate('check', '--build'), run);
  };
  return ratio('check --build, warm: 100 clusters on one base, over 10', await warm(100), await warm(10), 10);
}

async function help(root, home) {
  const times = { help: [], check: [] };
  for (let round = 0; round < 5; round++) {
    times.help.push(await cpuSeconds(fluxgate('diff', '--help'), { root, home, expected: /--base/ }));
    times.check.push(
      await cpuSeconds(fluxgate('check', 'apps/app-0/release.yaml'), { root, home, expected: /0 denied/ }),
    );
  }
  return ratio('diff --help, over check on one file', median(times.help), median(times.check), 1);
}

export default async function measureChange() {
  const scratch = scratchDir();
  const [git, charts] = await Promise.all([startGitServer(), startChartServer()]);
  const newHome = () => mkdtempSync(join(scratch.path, 'home-'));
  const fleetFor = (name, filesFor) => fleetOf(name, (gitUrl) => filesFor({ chartsUrl: charts.url, gitUrl }), git);
  try {
    await charts.publish(await createdChart(newHome()));
    const rows = [];
    for (const releases of Object.keys(SIZES).map(Number)) {
      for (const [layout, filesFor] of Object.entries(LAYOUTS)) {
        const root = await fleetFor(`fleet-${rows.length}`, (urls) => filesFor(releases, urls));
        rows.push(...(await oneChanged(root, { layout, releases }, newHome)));
      }
    }
    const small = await fleetFor('small', (urls) => LAYOUTS['one Kustomization'](1, urls));
    return [...rows, await manyClusters(fleetFor, newHome), await help(small, newHome())];
  } finally {
    git.stop();
    charts.stop();
    scratch.remove();
  }
}
