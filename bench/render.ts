import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../src/builder/tools.js';
import { edit } from '../test/support/changes.js';
import { startChartServer } from '../test/support/chart-server.js';
import { CLI } from '../test/support/fluxgate.js';
import { startGitServer } from '../test/support/git-server.js';
import { mustRun, scratchDir } from '../test/support/processes.js';
import { program } from '../test/support/programs.js';
import { CHART, fleetFiles, releaseFile } from './render-workload.js';
import { median } from './statistics.js';

const FEW = 50;
const MANY = 500;
const ROUNDS = 3;

/** The CPU time of a command and all its children, which must print each release's name. `home` holds its cache. */
async function cpuSeconds(command, { root, home, expected, path = process.env.PATH }) {
  const env = { PATH: path, HOME: home, TMPDIR: home };
  const output = await mustRun('bash', ['-c', '"$@" && times', '-', ...command], { cwd: root, env });
  if (!expected.test(output))
    throw new Error(`${command.join(' ')} did not do the expected work: ${output.slice(-1000)}`);
  const times = [
    ...output
      .trim()
      .split('\n')
      .at(-1)
      .matchAll(/(\d+)m([\d.]+)s/g),
  ];
  return times.reduce((sum, [, minutes, seconds]) => sum + 60 * minutes + Number(seconds), 0);
}

async function fleetOf(releases, git, charts) {
  const name = `fleet-${releases}`;
  await git.commit(name, { 'README.md': '' });
  const root = (await git.git(name, ['rev-parse', '--show-toplevel'])).trim();
  edit(root, fleetFiles(releases, { chartsUrl: charts.url, gitUrl: git.urlOf(name) }));
  await git.commit(name, {});
  await git.git(name, ['remote', 'add', 'origin', git.urlOf(name)]);
  return root;
}

const fluxgate = (...args) => [process.execPath, CLI, ...args, 'cluster'];
const checked = (releases) => new RegExp(`and ${releases} releases: 0 denied, 0 warnings`);
const seconds = (value) => `${value.toFixed(1)} s`;

/** In turns, so that all meet the same machine. */
async function againstPeers(root, newHome) {
  const printsAll = new RegExp(
    `app-${FEW - 1}\\.example\\.com[^]*kind: Ingress|kind: Ingress[^]*app-${FEW - 1}\\.example\\.com`,
  );
  const peers = {
    'flux-local': ['build', 'all', '--enable-helm', 'cluster'],
    flate: ['build', 'all', '--no-progress', '--path', 'cluster'],
  };
  const times = { cold: [], warm: [], 'flux-local': [], flate: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const own = { root, home: newHome(), expected: checked(FEW) };
    times.cold.push(await cpuSeconds(fluxgate('check', '--build'), own));
    times.warm.push(await cpuSeconds(fluxgate('check', '--build'), own));
    for (const [peer, args] of Object.entries(peers).filter(([name]) => findProgram(name))) {
      times[peer].push(await cpuSeconds([peer, ...args], { root, home: newHome(), expected: printsAll }));
    }
  }

  const cold = median(times.cold);
  const warm = median(times.warm);
  const against = (peer, target, most) => {
    const name = `check --build, ${FEW} releases, cold: CPU time over ${peer}'s`;
    if (times[peer].length === 0) return { name, figure: `${peer} is not on PATH`, target };
    const other = median(times[peer]);
    return {
      name,
      figure: `${(cold / other).toFixed(2)} (${seconds(cold)} and ${seconds(other)})`,
      target,
      met: cold <= most * other,
    };
  };
  return [
    against('flux-local', 'at most 0.5', 0.5),
    against('flate', 'at most 2', 2),
    {
      name: 'The same with nothing changed, over cold',
      figure: `${(warm / cold).toFixed(2)} (${seconds(warm)})`,
      target: 'at most 0.25',
      met: warm <= cold / 4,
    },
  ];
}

async function oneOfMany(root, home) {
  // A helm that logs each render. Only the runs that count them pay for it.
  const log = join(home, 'log');
  writeFileSync(
    join(home, 'helm'),
    `#!/bin/sh\n[ "$1" = template ] && echo >> '${log}'\nexec '${program('helm')}' "$@"\n`,
    { mode: 0o755 },
  );
  const counting = { root, home, path: `${home}:${process.env.PATH}` };
  const rendersSoFar = () => (existsSync(log) ? readFileSync(log).length : 0);

  const cold = await cpuSeconds(fluxgate('check', '--build'), { root, home, expected: checked(MANY) });
  edit(root, releaseFile(0, 3));
  await cpuSeconds(fluxgate('check', '--build'), { ...counting, expected: checked(MANY) });
  const byCheck = rendersSoFar();
  edit(root, releaseFile(0, 4));
  const diff = await cpuSeconds(fluxgate('diff', '--base=HEAD'), { ...counting, expected: /Releases: 1 upgrade\./ });
  const byDiff = rendersSoFar() - byCheck;
  return [
    {
      name: `check --build, one release of ${MANY} changed`,
      figure: `${byCheck} rendered`,
      target: 'only it',
      met: byCheck === 1,
    },
    {
      name: 'diff of such a change: CPU time over a cold check --build',
      figure: `${(diff / cold).toFixed(2)} (${seconds(diff)} and ${seconds(cold)}), ${byDiff} rendered`,
      target: 'under 0.2, and only it',
      met: diff < cold / 5 && byDiff === 1,
    },
  ];
}

export default async function measureRender() {
  const scratch = scratchDir();
  const [git, charts] = await Promise.all([startGitServer(), startChartServer()]);
  const newHome = () => mkdtempSync(join(scratch.path, 'home-'));
  try {
    await charts.publish(CHART);
    return [
      ...(await againstPeers(await fleetOf(FEW, git, charts), newHome)),
      ...(await oneOfMany(await fleetOf(MANY, git, charts), newHome())),
    ];
  } finally {
    git.stop();
    charts.stop();
    scratch.remove();
  }
}
